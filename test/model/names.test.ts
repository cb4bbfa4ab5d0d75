import { expect, test } from "vitest";
import { nameOf, wildcards } from "../../src/model/names.js";

test("a name starts with `name`, and its parameters are sorted", () => {
  expect(nameOf({ token: "32", name: "gemm", dtype: "bf16" })).toBe("gemm dtype=bf16 token=32");
});

test("a value cannot pass for two parameters", () => {
  expect(nameOf({ a: "1 b=2" })).not.toBe(nameOf({ a: "1", b: "2" }));
});

test.each([
  ["gemm", "gemm", []],
  ["test_gemm[bf16]", "test_gemm[bf16]", []],
  ["*", "", [""]],
  ["decode/*", "decode/long a/b", ["long a/b"]],
  ["*/*=1", "gemm/token=1", ["gemm", "token"]],
  ["*a*a", "aa", ["", ""]],
])("%j matches %j, and its stars stand for %j", (pattern, name, kept) => {
  expect(wildcards(pattern, name)).toEqual(kept);
});

test.each([
  ["gemm", "gemm/bf16"],
  ["gemm", "Gemm"],
  ["*token=1", "token=16"],
  ["test[ab]", "testa"],
  ["a?c", "abc"],
  ["a.c", "abc"],
  ["ab*ba", "aba"],
  ["*b*b", "ab"],
])("%j does not match %j", (pattern, name) => {
  expect(wildcards(pattern, name)).toBeUndefined();
});
