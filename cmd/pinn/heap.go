package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage may take the percentage garbagePercent of the live heap, which is mostly matrices that cost nothing to scan.
// It may take leastGarbage bytes more, or a short run would be collected every few milliseconds.
const garbagePercent, leastGarbage = 30, 40 << 20

// paceCollector sets when the next collection comes, and does so again after that.
func paceCollector(struct{}) {
	const leastHeap = 4 << 20 // which the collector takes the percentage of
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(garbagePercent + int(100*leastGarbage/max(live[0].Value.Uint64(), leastHeap)))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}
