// Does nothing: running it shows what Node takes to start.
process.exitCode = 0;
