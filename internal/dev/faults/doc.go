// Package faults is only tests. They run the nearset binary against a real Redis
// and a real S3 server, break one thing at a chosen moment, and require the result
// of an undisturbed run. They need Linux. docs/operations.md says how to run more.
package faults
