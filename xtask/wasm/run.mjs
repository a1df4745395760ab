// Runs a WASI program: node run.mjs PROGRAM.wasm [ARGUMENT]...
// Its /tmp is a new folder, and it can reach no other file.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WASI } from "node:wasi";

// Rust's library names functions that Debian 12's wasi-libc lacks, and the linker imports those.
// Two report failure, which saving a file tolerates. The tests call none of the others.
function lackingFunctions(module) {
  const lacking = WebAssembly.Module.imports(module).filter((it) => it.module === "env");
  const refuse = (name) => () => {
    throw new Error(`the C library has no ${name}`);
  };
  const failing = { fchmod: () => -1, realpath: () => 0 };
  return Object.fromEntries(lacking.map(({ name }) => [name, failing[name] ?? refuse(name)]));
}

const args = process.argv.slice(2);
const module = await WebAssembly.compile(readFileSync(args[0]));
const folder = mkdtempSync(join(tmpdir(), "strida-wasm-"));
try {
  const preopens = { "/tmp": folder };
  const wasi = new WASI({ version: "preview1", args, env: process.env, preopens, returnOnExit: true });
  const imports = { wasi_snapshot_preview1: wasi.wasiImport, env: lackingFunctions(module) };
  process.exitCode = wasi.start(await WebAssembly.instantiate(module, imports));
} finally {
  rmSync(folder, { recursive: true });
}
