// The words that pacegate knows in the name of a field.

/** Sets rather than patterns: compiling so many patterns would add 5% to the time of a small comparison. */
const setOf = (words: string) => new Set(words.split(/\s+/));

/** Single words, wherever they stand in a field's name. */
export const WORDS = {
  // What was measured.
  time: setOf("time latency lat duration elapsed runtime walltime ttft tpot itl e2el timings latencies durations"),
  /** A clock or a phase of work. `wall_s` is in seconds, where `px_s` may be a rate. */
  timed: setOf(`wall cpu gpu real user sys wait init setup startup load build compile parse sort merge fit train predict
    inference prefill decode encode forward backward solve exec`),
  space: setOf("memory mem rss vram heap allocs allocations cycles instructions"),
  rate: setOf("throughput tput thrpt bandwidth bw busbw algbw goodput speed speedup mfu intvty interactivity"),
  /** Measured, but the name does not show which direction is better. */
  outcome: setOf(
    "accuracy loss perplexity ppl errors failures misses faults power energy util utilization utilisation",
  ),
  /** Memory of which more is better, or at least not worse. */
  spare: setOf("free saved available spare"),
  /** One figure set against another, so that the direction of neither holds. */
  relative: setOf(`ratio pct percent percentage reduction improvement gain savings diff delta change vs relative score
    efficiency factor rate count`),
  /** What a rate counts: `rows_sec` is rows a second. */
  counted:
    setOf(`tok toks tokens ops it iters iterations req reqs requests samples img imgs images flop gflop tflop rows
    records items events msgs messages queries frames lines docs files bytes words chars steps batches packets txns
    transactions reads writes inserts keys elements calls evals pages`),
  /** The size of a model. Beside it, `GFLOPs` is the cost of one pass. */
  modelSize: setOf("params parameters param macs gmacs"),

  /** Memory that a program took, as opposed to what the machine has. */
  footprint: setOf("peak max rss heap allocs allocations allocated cycles instructions"),

  // Statistics of a figure.
  centre: setOf("mean avg average median med total peak usage used"),
  extreme: setOf("min max minimum maximum"),
  spread: setOf("std stddev stdev sd stderr var variance cv mad iqr error errratio err% error% stdev% rsd rme moe sem"),

  // What was set.
  /** A setting even if it has a unit: `timeout_ms`. */
  setting: setOf("timeout limit budget target slo sla interval window warmup threshold offered configured"),
  /** The last word of a field that says what was run. */
  parameter: setOf(`name benchmark bench test case scenario workload op operation kernel function method algorithm algo
    model variant mode backend engine framework library impl implementation provider device hw hardware dtype precision
    quant quantization dataset shape batch batchsize bs size len length dim concurrency conc threads workers clients
    connections gpus tp pp ep dp isl osl n m k`),
  /** Any word of a number that was surely set, whatever its values are. */
  dimension: setOf(`token tokens seq seqlen context ctx prompt input output expert experts topk top layers heads hidden
    rank ranks nodes procs cores cpus replicas shards depth width height level seed stages warps tile block bits rows
    cols columns elements items bytes version epoch epochs step steps id temperature lr alpha beta degree order`),
  /** It makes a dimension a tally of work done: `nodes_expanded`. */
  tallied: setOf("visited expanded explored searched scanned processed evaluated generated"),
  /** A dimension that may be a result where it follows the figures, such as a `rank` by speed. */
  setOrMeasured: setOf("output rank nodes steps"),
  /** Output of the tools around a benchmark, which time themselves too. */
  chore: setOf(`build built building compiled compiling install installed installing download downloaded downloading
    done finished completed took eta remaining uptime retry retrying waiting sleep sleeping delay ttl expires tests
    passed failed warning error linking restore restored upload uploaded checkout`),
};

/** Whole names, in lower case and with `_` between their words. */
export const NAMES = {
  benchmark: /^(name|benchmark|bench|benchmark_name)$/,
  rowNumber: /^(|unnamed: ?\d+|index|\(index\)|#)$/i,
  /** These differ between two runs, and so cannot identify a row. */
  moment: /^(date|datetime|.*timestamp|(created|start|started|end|finish|finished)_?(at|time)|created|run_id)$/,
  repeatNumber:
    /^(sample|(run|rep|repeat|repetition|trial|iter|iteration|round)(_?(num|no|nr|number|id|idx|index|#))?)$/,
  /** How much work was done, which a faster or a self-tuning benchmark changes. */
  count:
    /^((n|num)?_?(iters|iterations|loops)|(total|successful|completed|failed)_?(reqs|requests|calls|ops|operations|queries|(output_|generated_)?tokens)|(requests|ops)_(completed|done)|completed|successful|failed|(sample|iteration)_count|calls_captured|unique_graphs|(unique_)?graph_breaks|cudagraph_skips|autograd_(captures|compiles))$/,
  note: /^(kernel_?name_?\d+|notes?|comments?|remarks?|description|host(name)?|commit|git_(sha|commit)|sha|iterations|rounds|samples)$/,
  /** Notes that identify a row if nothing else does. */
  spareIdentity: /^(kernel|description|host)/,
  /** Where a record came from. */
  provenance:
    /(^|_)(version|commit|sha|hash|uuid|pid|url|link|image|branch|date|(run|job|build|request)_?(id|number))$/,
  /** What a run produced, as opposed to what it was given. */
  product: /(^|_)(answer|response|output|prediction|predicted|completion|checksum|match|winner|tokens_in\/out)$/,
  /** Never read as numbers: Python 3.10 is not Python 3.1. */
  verbatim: /version|^(python|cuda|rocm|torch|driver|commit|sha|hash)$/,
  secret:
    /(api|access|secret|private)_?key|secret|passw(or)?d|credential|authorization|(^|_)(hf|auth|api|access)_?token$|^token$/,

  // The columns of a long table.
  metric: /^(metric|metric[_.]name|measure|variable)$/,
  value: /^(?:metric_|y_|(?:metric_)?benchmark_)?(?:values?|result|score)(?:_(p?\d+|mean|median|min|max|std))?$/,
  unit: /^(units?|(time|metric|value)[_.]units?)$/,
  direction: /^(better|direction)$/,
  statistic: /^stat(istic)?$/,
  spreadRow: /^(std|stddev|stdev|sd|var|variance|cv|min|max)$/i,

  // Settings that look like figures.
  offeredRate: /^(request|arrival|sample|sampling)[ _]rate$/,
  offeredLoad: /^(qps|rps|tps)$/,
  inputSize: /^(|size|length|len|n)$|message|msg|block|buffer|chunk|payload|input|page|batch|tile|data|cache/,
  failureCount: /^(error|failure)_count$/,
  /** The statistics that only a summary of samples has. */
  average: /^(mean|avg|average|median|p\d+)$/,
  /** The cell of the row that the others are compared with. */
  reference: /^\(?(base(line)?|ref(erence)?)\)?$/i,
  /** How long a whole job took, which any tool may report. */
  wholeRun: /^((total|elapsed|wall|run|real|user|sys|cpu)_?)*(time|duration|runtime)?$/,

  // The objects of a JSON document.
  /** It only wraps results, and adds nothing to their names. */
  wrapper:
    /^((benchmark|bench|test|perf)_?)?(results?|data|benchmarks|metrics?|stats|statistics|summary|runs|trials|cases|records|rows|entries|measurements|performance|perf)$/,
  /** It holds what was set, or describes the machine, and so holds no figures. */
  settings:
    /^(\w+_)?(config|configuration|cfg|settings|options|args|arguments|params|parameters|meta|metadata|env|environment|system|machine|hardware|platform|host|info|context|thresholds?|targets|limits|budgets?|runners)$/,
  /** Fields of test reports, structured logs, manifests, process lists and accuracy suites. */
  otherOutput:
    /^(lockfile_version|dev_dependencies|compiler_options|\$schema|num_passed_tests|assertion_results|nodeid|full_title|passes|n_shot|trace_events|ppid|tty|filesystem)$/,
};

/** Labels of the figures that say whether the results are right. */
export const QUALITY = {
  /** Every such label holds one of these, which spares most tables the patterns below. */
  hint: /err|fail|diff|mismatch|wrong|timeouts|succ|pass|cos|mse|mae|kl|ulp|acc|top_?[15]|perplexity|ppl/,
  count:
    /(^|_)(errors|failures|fails|mismatches|timeouts)$|^((n|num|total|requests?|reqs?)_)?(failed|errored|wrong)(_(requests|reqs|count|ops|queries|calls))?$|(^|_)(err|error|fail|failure|mismatch)_(count|cnt)$/,
  share:
    /(^|_)(err|errors?|fail|failed|failures?|mismatch|mismatched)_?(rate|ratio|pct|percent|percentage|frac|fraction)(_|$)|^(fail|failed|failures?|errors|mismatch)%$/,
  success: /(^|_)(success|pass)_?(rate|ratio|pct|percent|%)$/,
  /** A bare `acc` or `top1` is a score, but `grad_acc` is a setting and `top1_expert` a choice. */
  accuracy: /(^|_)accuracy(_?(pct|percent|%))?$|^((val|test|eval)_)?(acc|(acc_)?top_?[15](_acc)?)%?$/,
  perplexity: /(^|_)(perplexity|ppl)$/,
  similarity: /(^|_)cos(ine)?_?sim(ilarity)?$/,
  difference:
    /(^|_)(abs|absolute|max|logits?|logprobs?|cos|cosine|l1|l2|rms|numerical|output|grad)_?((rel|relative)_)?(diff|difference|err|error)(_|$)|(^|_)([nr]?mse|mae|kld|kl_div|kl_divergence|ulps?)$/,
  error: /(^|_)(err\d*|error)%?$/,
  /** What a run may have, as opposed to what it had. */
  allowance: /(^|_)(max|min|allowed|expected|injected)_/,
  /** Margins of error, tolerances and codes. */
  other: /(^|_)(std|stdev|standard|margin|ci|score|tol|tolerance|code|last|allowed)(_|$)/,
};

/** Fields that say whether a row went wrong, and the words for its outcome. */
export const STATUS = {
  exitCode: /^(exit_?(code|status)|return_?code|retcode|rc)$/,
  passed: /^(passed|pass|ok|success|succeeded|(is_)?correct|all_?close)$/,
  /** With `true` and `false` in it, such a column may only say whether the check was asked for. */
  check: /^(accuracy|correctness|check|validation|verification)$/,
  error: /^(error|exception|failure|err(or)?_(msg|message))$/,
  status: /^status$/,
  outcome: /^(state|result|outcome)$/,
  success: /^(ok|okay|pass(ed)?|success(ful)?|succeeded|valid|done|completed?|finished|good|true|yes|[✓✔✅].*)$/i,
  failure: /^(fail|error|crash|timeout|timed.out|oom|invalid|abort|killed)/i,
};

export function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z]{2})(?=[A-Z][a-z])/g, "$1 ")
    .split(/[\s_,()[\]-]+|\.(?!\d)/)
    .filter(Boolean);
}

/** A field's name as `NAMES` spells it. */
export function spelt(name: string): string {
  return wordsOf(name).join("_").toLowerCase();
}

/** Whether a label, spelt as in `NAMES`, has a word from any of these lists. */
export function hasWord(label: string, ...lists: Set<string>[]): boolean {
  return label.split("_").some((word) => lists.some((list) => list.has(word)));
}

export function namesParameter(name: string): boolean {
  return WORDS.parameter.has(wordsOf(name).at(-1)?.toLowerCase() ?? "");
}

/** Whether a dotted name, such as `config.timeout_ms`, lies within an object of settings. */
export function isAmongSettings(name: string): boolean {
  return name
    .split(".")
    .slice(0, -1)
    .some((part) => NAMES.settings.test(spelt(part)));
}
