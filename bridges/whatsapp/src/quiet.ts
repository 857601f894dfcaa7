// Imported before Baileys. Its libsignal prints keys through `console`, and standard output belongs to the protocol.

for (const method of ["debug", "dir", "error", "info", "log", "trace", "warn"] as const) {
  console[method] = () => {};
}

// Baileys leaves promises unawaited, which reject when a connection drops.
process.on("unhandledRejection", () => {});
process.stdout.on("error", () => process.exit(0));
process.umask(0o077);
