// Package neon holds the dot-product and distance kernels for arm64. Each has a plain
// twin in the package that calls it, and gives the same bits. None checks its arguments.
package neon
