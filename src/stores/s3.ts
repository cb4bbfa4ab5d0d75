import type * as Sdk from "@aws-sdk/client-s3";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import pMap from "p-map";
import { backoff, sleep } from "../http/waiting.js";
import { codeOf, messageOf } from "../model/error.js";
import type { Variables } from "../model/workspace.js";
import { type Objects, outOfReach, requireComplete, type Store, type StoreOptions, storeError } from "./store.js";

const CONCURRENCY = 16;
const MAX_ATTEMPTS = 3;
const MAX_BYTES = 256 * 2 ** 20;

/** `s3://BUCKET[/PREFIX]`, with the credentials, region and endpoint that the AWS command line would use. */
export async function openS3Store(spec: string, { env, progress, signal }: StoreOptions): Promise<Store> {
  const [, bucket, path = ""] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/.exec(spec) ?? [];
  if (!bucket) throw storeError(spec, "is not of the form s3://BUCKET/PREFIX");
  const prefix = path.replace(/\/+/g, "/").replace(/^\/|\/$/g, "");
  const root = prefix && `${prefix}/`;
  const s3 = connect(env);
  const listedSizes = new Map<string, number>();
  const create = creatorFor(s3, signal);
  const explained = (error: unknown): never => {
    signal?.throwIfAborted();
    throw (isOutOfReach(error) ? outOfReach : storeError)(spec, explain(error, bucket, env));
  };
  const each = <Item>(items: Item[], work: (item: Item) => Promise<unknown>) => {
    let done = 0;
    const counted = async (item: Item) => {
      await work(item);
      progress?.(++done, items.length);
    };
    return pMap(items, counted, { concurrency: CONCURRENCY }).catch(explained);
  };

  return {
    location: spec,
    async list(folder) {
      const sizes = await listSizes(s3, bucket, root + folder, signal).catch(explained);
      for (const [key, size] of sizes) listedSizes.set(key, size);
      // Web consoles create an empty object for each folder. Skip those.
      return [...sizes.keys()].filter((key) => !key.endsWith("/")).map((key) => key.slice(root.length));
    },
    async get(keys) {
      const objects: Objects = new Map();
      await each(keys, async (key) => {
        const bytes = await download(s3, { Bucket: bucket, Key: root + key }, listedSizes.get(root + key), signal);
        if (bytes) objects.set(key, bytes);
      });
      return objects;
    },
    async put(objects) {
      await each([...objects], ([key, bytes]) => create({ Bucket: bucket, Key: root + key, Body: bytes }));
    },
    async remove(keys) {
      await each(keys, (key) =>
        s3.send(new DeleteObjectCommand({ Bucket: bucket, Key: root + key }), { abortSignal: signal }),
      );
    },
    close: async () => s3.destroy(),
  };
}

/** Without keys in `env`, the SDK looks for a profile or a role, and for that it reads the process's own variables. */
function connect(env: Variables): S3Client {
  // On Node 20 the SDK warns about its own future versions, which a user can do nothing about.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_PROFILE: profile } = env;
  const keys = accessKeyId && secretAccessKey && { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN };
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  return new S3Client({
    // As in the SDK's own search, a profile comes before keys.
    ...(profile ? { profile } : keys && { credentials: keys }),
    endpoint,
    // S3 redirects to the bucket's real region, so any default works.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1",
    followRegionRedirects: true,
    forcePathStyle: endpoint !== undefined,
    // Many S3-compatible servers refuse the newer checksums, and runs carry their own.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 30_000 },
  });
}

async function listSizes(
  s3: S3Client,
  bucket: string,
  prefix: string,
  signal?: AbortSignal,
): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  let token: string | undefined;
  do {
    const command = new ListObjectsV2Command({ Bucket: bucket, Prefix: prefix, ContinuationToken: token });
    const page = await s3.send(command, { abortSignal: signal });
    // The SDK parses any web page as an empty listing, so check for a field that every real listing has.
    if (page.IsTruncated === undefined) throw new Error("the answer is not a list of objects; check AWS_ENDPOINT_URL");
    for (const { Key, Size = 0 } of page.Contents ?? []) if (Key) sizes.set(Key, Size);
    token = page.NextContinuationToken;
  } while (token);
  return sizes;
}

/** The SDK retries a request, but not a body that is cut short. */
async function download(s3: S3Client, input: Sdk.GetObjectCommandInput, size = 0, signal?: AbortSignal) {
  for (let attempt = 1; ; attempt++) {
    const object = await s3.send(new GetObjectCommand(input), { abortSignal: signal }).catch((error) => {
      if (nameOf(error) !== "NoSuchKey") throw error;
    });
    if (!object) return undefined;
    if ((object.ContentLength ?? 0) > MAX_BYTES) {
      s3.destroy();
      throw new Error(`${input.Key} is larger than 256 MiB`);
    }
    try {
      return requireComplete(await object.Body?.transformToByteArray(), size, input.Key);
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
      await sleep(backoff(attempt), signal);
    }
  }
}

/**
 * Returns a function that creates an object unless it exists. Status 412 means that it does, and 409 that another write
 * is in progress. A server without conditional writes, such as Backblaze B2, answers 501. It then gets plain writes,
 * which is safe because a key is derived from what it holds.
 */
function creatorFor(s3: S3Client, signal?: AbortSignal): (input: Sdk.PutObjectCommandInput) => Promise<void> {
  let conditional = true;
  return async (input) => {
    for (let attempt = 1; ; attempt++) {
      const IfNoneMatch = conditional ? "*" : undefined;
      try {
        await s3.send(new PutObjectCommand({ ...input, IfNoneMatch }), { abortSignal: signal });
        return;
      } catch (error) {
        const status = statusOf(error);
        if (status === 412) return;
        if (status === 501 && IfNoneMatch) conditional = false;
        else if (status === 409 && attempt < MAX_ATTEMPTS) await sleep(backoff(attempt), signal);
        else throw error;
      }
    }
  };
}

function isNetworkError(error: unknown): boolean {
  return statusOf(error) === undefined && (codeOf(error) !== undefined || nameOf(error) === "TimeoutError");
}

function isOutOfReach(error: unknown): boolean {
  return nameOf(error) === "CredentialsProviderError" || isNetworkError(error) || (statusOf(error) ?? 0) >= 500;
}

function explain(error: unknown, bucket: string, env: Variables): string {
  const name = nameOf(error);
  const status = statusOf(error);
  const keys = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
  if (name === "NoSuchBucket") return `has no bucket ${bucket}; create it, or check the name`;
  if (name === "CredentialsProviderError") return `needs credentials; set ${keys}, or AWS_PROFILE, or assume a role`;
  if (status === 401 || status === 403 || /^(Expired|Invalid)Token/.test(name)) {
    return `refused the credentials (${name}); check ${keys}, and that they may list, read and write the bucket`;
  }
  const cause = masked(messageOf(error).split("\n")[0] || (codeOf(error) ?? name), env);
  if (isNetworkError(error)) {
    return `cannot be reached (${cause}); check the network and AWS_ENDPOINT_URL`;
  }
  return `failed${status ? ` with status ${status}` : ""}: ${cause}`;
}

function masked(text: string, env: Variables): string {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN } = env;
  const secrets = [AWS_SESSION_TOKEN, AWS_SECRET_ACCESS_KEY, AWS_ACCESS_KEY_ID];
  return secrets.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, "***") : rest), text);
}

function nameOf(error: unknown): string {
  return error instanceof Error ? error.name : "";
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<Sdk.S3ServiceException> | undefined)?.$metadata?.httpStatusCode;
}
