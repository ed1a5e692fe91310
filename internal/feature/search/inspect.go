package search

import (
	"cmp"
	"context"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Choice picks a method. Without a collection, one that needs a model gets a generic one.
type Choice struct {
	Collection string
	Method     string
	Params     tasks.Params
}

// Comparison is how alike two images are.
type Comparison struct {
	Method string  `json:"method"`
	Score  float32 `json:"score" doc:"Of the pair alone. A search may re-rank it in the light of its neighbours."`
	Exact  bool    `json:"exact" doc:"False if the method ran out of its work budget."`
}

// ExplainedMatch is a Comparison with its reasons.
type ExplainedMatch struct {
	Comparison
	method.Explanation

	SharedNeighbours []string `json:"shared_neighbours,omitempty" doc:"Keys that lie in the neighbourhoods of both images."`
}

// Load returns the signatures of some examples, and the name of their method.
func Load(ctx context.Context, resources *process.Resources, choice Choice, examples ...tasks.Example) (name string, signatures []method.Signature, err error) {
	snapshot, chosen, err := choose(ctx, resources, choice)
	if err != nil {
		return "", nil, err
	}
	for _, given := range examples {
		if err := (tasks.Query{Example: given}).Validate(); err != nil {
			return "", nil, err
		}
		e, err := resolve(ctx, resources, snapshot, given, chosen)
		if err != nil {
			return "", nil, err
		}
		signatures = append(signatures, chosen.Load(e.Signature))
	}
	return chosen.Definition.Name, signatures, nil
}

func choose(ctx context.Context, resources *process.Resources, choice Choice) (*index.Snapshot, measure.Measure, error) {
	if choice.Collection == "" {
		chosen, err := measure.Generic(ctx, resources.Indexes, cmp.Or(choice.Method, registry.Default), choice.Params)
		return nil, chosen, err
	}
	if err := tasks.CheckName(choice.Collection); err != nil {
		return nil, measure.Measure{}, err
	}
	snapshot, err := resources.Indexes.Of(choice.Collection).Snapshot(ctx)
	if err != nil {
		return nil, measure.Measure{}, err
	}
	chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, choice.Method, choice.Params)
	return snapshot, chosen, err
}

// Compared scores a pair of signatures of the named method.
func Compared(name string, a, b method.Signature) Comparison {
	score := a.Compare(b)
	return Comparison{Method: name, Score: score.Value, Exact: !score.Estimated}
}

// Explain shows why a query got one of its matches, by its first example.
func Explain(ctx context.Context, resources *process.Resources, collection string, query tasks.Query, key string) (ExplainedMatch, error) {
	if err := cmp.Or(tasks.CheckName(collection), query.Validate()); err != nil {
		return ExplainedMatch{}, err
	}
	return index.Read(ctx, resources.Indexes.Of(collection), func(snapshot *index.Snapshot) (e ExplainedMatch, err error) {
		query.Exhaustive = false
		p, err := newPlan(ctx, resources, snapshot, query, inProcess)
		if err != nil {
			return e, err
		}
		match, err := resolve(ctx, resources, snapshot, tasks.Example{Key: key}, p.Measure)
		if err != nil {
			return e, err
		}
		a, b := p.Measure.Load(p.examples[0].Signature), p.Measure.Load(match.Signature)
		e = ExplainedMatch{Comparison: Compared(p.Measure.Definition.Name, a, b), Explanation: a.Explain(b)}
		e.SharedNeighbours, err = p.sharedNeighbours(ctx, match.Without[0])
		return e, err
	})
}

func (p *plan) sharedNeighbours(ctx context.Context, row int) (keys []string, _ error) {
	first, err := p.reaching(ctx, p.firstDepth())
	if err != nil {
		return nil, err
	}
	shared, err := first.SharedNeighbours(ctx, p.examples[0], p.rows, row)
	if err != nil {
		return nil, err
	}
	entries, err := p.Snapshot.EntriesAt(ctx, shared)
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	return keys, err
}
