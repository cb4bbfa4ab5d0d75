// What a frame's name and file say: which function it is on any commit, and whether the user wrote it.

import type { Frame } from "../../model/profile.js";

/** Addresses, and the suffixes that compilers add, which change from build to build. */
const BUILD_DETAILS =
  /( at |\+)0x[\da-f]+|::h[\da-f]{16}$|\.(constprop|isra|part|cold|llvm|lto_priv)(\.\d+)?|\$\$Lambda[$/][\w/.]+|'\d+$/g;
const ANONYMOUS = /^(<(listcomp|dictcomp|setcomp|genexpr|lambda)>|\(anonymous.*\)|)$/;

const LIBRARY_FOLDER =
  /(^|\/)(site-packages|dist-packages|node_modules|vendor|third_party|\.cargo|\.rustup|rustc|pkg\/mod|lib\/python[\d.]*|sysdeps)\/|^\/(usr\/(local\/)?)?(lib|lib64|include)\/|^(node:|<|\[)|\.so[.\d]*$/;
/** Python's profilers write paths from the import root, so only the name of the package tells. */
const PYTHON_LIBRARY = new RegExp(
  "^(torch|torchvision|triton|numpy|scipy|pandas|sklearn|jax|transformers|_pytest|pytest|pytest_benchmark|pluggy|pyperf|" +
    "asyncio|collections|concurrent|ctypes|email|encodings|html|http|importlib|json|logging|multiprocessing|re|sqlite3|unittest|urllib|xml)/|" +
    "^(_\\w*[a-z]|abc|argparse|ast|base64|bisect|codecs|contextlib|copy|copyreg|cProfile|csv|dataclasses|datetime|decimal|difflib|enum|fnmatch|" +
    "fractions|functools|genericpath|glob|gzip|hashlib|heapq|inspect|os|pathlib|pickle|posixpath|pprint|queue|random|re|runpy|selectors|shutil|" +
    "socket|sre_\\w+|ssl|statistics|string|subprocess|tempfile|textwrap|threading|timeit|traceback|typing|uuid|warnings|weakref)\\.py$",
);
const GO_LIBRARY =
  /^(runtime|internal|testing|bufio|bytes|cmp|compress|container|context|crypto|database|encoding|errors|fmt|hash|html|io|iter|log|maps|math|net|os|path|reflect|regexp|slices|sort|strconv|strings|sync|syscall|text|time|unicode)(\/[\w/]+)?\./;
const LIBRARY_NAME =
  /^(<?(std|core|alloc|__gnu_cxx|boost|absl)::|(nccl|rccl|gloo):|(java|javax|jdk|sun)[./]|_|[([]|0x|\?\?\?|operator (new|delete)|(m|c|re)alloc$|c?free$|(mem(cpy|move|set|cmp|chr)|str(n?cmp|len|n?cpy|chr|str)|qsort|v?[sf]?n?printf)(_|$))|_\[k\]$/;

function withoutTemplateArguments(name: string): string {
  let [kept, depth] = ["", 0];
  for (const part of name.split(/([<>])/)) {
    // A bracket that opens a name, as in Python's <module> or Rust's <T as Trait>, starts no arguments.
    if (part === "<" && (depth > 0 || /\w(?<!operator)$/.test(kept.slice(-9)))) depth++;
    else if (depth === 0) kept += part;
    else if (part === ">") depth--;
  }
  return kept;
}

/** The same for one function on both commits, although its line, its address and the folder of the checkout move. */
export function identityOf({ name, file = "", kind }: Frame): string {
  // CUDA and ROCm have their own words for the same copy or synchronisation.
  if (kind === "copy") return name.replace(/^Copy(.).*To(.).*/, "Memcpy $1to$2").replace(/ \(.*/, "");
  if (kind === "synchronisation") return name.replace(/^(cuda|hip)/, "");
  const plain = name.replace(BUILD_DETAILS, "").replace(/^0x[\da-f]+$/, "0x");
  // A kernel's template arguments say what it computes, and only the numbers among them are tuning.
  const stable = kind === "kernel" ? plain.replace(/\b\d+[ul]*\b/g, "") : withoutTemplateArguments(plain);
  return `${stable}\n${file.slice(Math.max(file.lastIndexOf("/"), file.lastIndexOf("\\")) + 1)}`;
}

/** These make a tensor from nothing, so a new size that first shows in one of them began there. */
export const makesTensor = ({ name }: Frame) =>
  /^aten::(rand|empty|zero|ones|full|arange|normal_|uniform_|fill_|lift_fresh|stack)/.test(name);

export const onDevice = ({ frame }: { frame: Frame }) => frame.kind === "kernel" || frame.kind === "copy";

export const crossesDevices = ({ frame }: { frame: Frame }) =>
  frame.kind === "copy" || frame.kind === "synchronisation";

export const isAnonymous = ({ name }: Frame) => ANONYMOUS.test(name);

export const isScript = ({ file = "" }: Frame) => /\.(py|[cm]?[jt]sx?)$/.test(file);

/** Whether a frame is the user's own code, and not that of a runtime, a framework or another dependency. */
export function isOwn({ name, file, kind }: Frame, scripted: boolean): boolean {
  if (kind) return false;
  // Among Python's or JavaScript's frames, those with no file are built in.
  if (!file) return !scripted && !LIBRARY_NAME.test(name) && !GO_LIBRARY.test(name);
  const path = file.replaceAll("\\", "/");
  if (LIBRARY_FOLDER.test(path)) return false;
  if (path.endsWith(".py")) return !PYTHON_LIBRARY.test(path);
  if (/\.(go|s)$/.test(path)) return name.includes(".") && !GO_LIBRARY.test(name);
  return isScript({ name, file }) || !LIBRARY_NAME.test(name);
}
