import { PacegateError } from "../../model/error.js";
import { asObject, type JsonObject, parseJson } from "../input/json.js";
import type { Source } from "../input/source.js";
import { damaged } from "./damage.js";

export async function readObject(source: Source): Promise<JsonObject> {
  const text = await source.text();
  try {
    return asObject(parseJson(text, source.name)[0]?.value);
  } catch (error) {
    throw error instanceof PacegateError ? damaged("its JSON cannot be read", source.name, error.line) : error;
  }
}
