"""The benchmarks' measures, on masks and boxes held in memory."""
