// The bundle's node:child_process. commander imports the real one at its start, which loads Node's network stack and
// costs a small comparison 3 ms. This loads it at its first use.
const lazy = new Proxy({}, { get: (_, key) => process.getBuiltinModule("node:child_process")[key] });
// A bundler's import copies a module's own properties, of which the proxy has none, and keeps its prototype.
module.exports = Object.create(lazy);
