package search

var ShortlistSize = shortlistSize
