import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { vi } from "vitest";
import { ENV } from "../support/cli.js";
import { awsEnv, credentials } from "../support/fake-s3.js";
import { program } from "../support/programs.js";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A real MinIO on loopback with one bucket, and the environment that reaches it. */
export async function startMinio(bucket: string) {
  const minio = program("minio");
  const folder = mkdtempSync(join(tmpdir(), "pacegate-minio-"));
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${address}`;
  const flags = ["--address", address, "--certs-dir", join(folder, "certs"), "--quiet"];
  const server = spawn(minio, ["server", join(folder, "data"), ...flags], {
    stdio: ["ignore", "ignore", "inherit"],
    env: {
      ...ENV,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
  });
  const ended = once(server, "close");
  const client = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });

  async function stop(): Promise<void> {
    client.destroy();
    server.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await vi.waitFor(() => client.createBucket({ Bucket: bucket }), { timeout: 45_000, interval: 200 });
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop, env: awsEnv(endpoint) };
}
