package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/tasks"
)

type queryCommand struct {
	Collection string   `arg:"" help:"The collection to search."`
	Images     []string `arg:"" optional:"" name:"image" help:"Files or s3:// URLs to resemble."`
	Key        []string `sep:"none" help:"An indexed image to resemble, which is left out of the matches. May be repeated."`
	Text       []string `sep:"none" placeholder:"WORDS" help:"Words to match, in a collection that has the method clip. May be repeated."`
	Vector     []string `sep:"none" placeholder:"FILE.npy" help:"A vector to resemble, such as those that were imported. May be repeated."`
	Unlike     []string `sep:"none" placeholder:"IMAGE" help:"A file or s3:// URL to stay away from. May be repeated."`
	UnlikeKey  []string `sep:"none" placeholder:"KEY" help:"An indexed image to stay away from. May be repeated."`
	UnlikeText []string `sep:"none" placeholder:"WORDS" help:"Words to stay away from. May be repeated."`
	Region     string   `placeholder:"X,Y,W,H" help:"Use only this rectangle of the first image, in fractions of its size."`
	methodFlags
	K          int      `short:"k" name:"count" default:"20" help:"How many matches."`
	Prefix     string   `placeholder:"P" help:"Search only the keys that start with this."`
	Where      []string `sep:"none" placeholder:"CONDITION" help:"Search only the images that meet a condition, such as seller=ann or taken>=2023. May be repeated."`
	Offset     int      `placeholder:"N" help:"Pass over this many of the best matches."`
	MinScore   float32  `placeholder:"S" help:"Leave out matches that score less."`
	Exhaustive bool     `help:"Compare with every image, however many there are, and however costly the method."`
}

func (queryCommand) Help() string {
	return `Examples:

	nearset query photos beach.jpg -k 5
	nearset query photos --text "a dog on a beach"
	nearset query photos --key 2024/dog.jpg --unlike-key 2024/cat.jpg --prefix 2023/
	nearset query photos beach.jpg --region 0.5,0,0.5,1 --method tnm`
}

func (c queryCommand) Run(a *app) error {
	query, err := c.query(a)
	if err != nil {
		return err
	}
	if err := a.openStore(); err != nil {
		return err
	}
	if err := measure.CheckMethod(a.ctx, a.resources.Indexes.Of(c.Collection), c.Method); err != nil {
		return err
	}
	if a.embedded() {
		answer, err := search.Search(a.ctx, a.resources, c.Collection, query)
		if err != nil {
			return err
		}
		return showAnswer(a, answer)
	}
	if _, err := collection.Load(a.ctx, a.resources.Store, c.Collection); err != nil {
		return err
	}
	return runJob(a, detachable{}, c.Collection, tasks.QueryRequest{Queries: []tasks.Query{query}}, func(_ started, result tasks.QueryResult) error {
		return showAnswer(a, result.Answers[0])
	})
}

func (c queryCommand) query(a *app) (tasks.Query, error) {
	query := tasks.Query{Method: c.Method, K: c.K, Offset: c.Offset, Prefix: c.Prefix, Where: c.Where, MinScore: c.MinScore, Exhaustive: c.Exhaustive}
	if len(c.Images)+len(c.Key)+len(c.Text)+len(c.Vector) == 0 {
		return query, errors.New("give an image to search with, --key, --text or --vector")
	}
	if c.K < 1 {
		return query, fmt.Errorf("k must be from 1 to %d, not %d", tasks.MaxK, c.K)
	}
	params, paramErr := c.params()
	liked, likedErr := a.examples(c.Images, c.Key)
	unliked, unlikedErr := a.examples(c.Unlike, c.UnlikeKey)
	liked, unliked = withTexts(liked, c.Text), withTexts(unliked, c.UnlikeText)
	if missing, ok := errors.AsType[missingFile](likedErr); ok && filepath.Ext(string(missing)) == "" && !strings.Contains(string(missing), "/") {
		likedErr = fmt.Errorf("%w; to search by words, use --text %q", likedErr, string(missing))
	}
	liked, vectorErr := a.vectorExamples(liked, c.Vector)
	err := cmp.Or(paramErr, likedErr, unlikedErr, vectorErr, attribute.Check(c.Where))
	if err != nil {
		return query, err
	}
	query.Example = liked[0]
	query.Like = liked[1:]
	query.Unlike = unliked
	query.Params = params
	if c.Region != "" {
		query.Region, err = tasks.ParseRegion(c.Region)
	}
	return query, err
}

func withTexts(examples []tasks.Example, texts []string) []tasks.Example {
	for _, text := range texts {
		examples = append(examples, tasks.Example{Text: text})
	}
	return examples
}

func showAnswer(a *app, answer tasks.Answer) error {
	return show(a, answer, func(t *table) {
		if list := answer.Shortlist; list != nil {
			note("%s ranked the best %d matches by %s; --exhaustive compares with every image.", answer.Method, list.Size, list.Method)
		}
		noteApproximation(answer.Approximate)
		if len(answer.Matches) == 0 {
			note("No image matches.")
		}
		for _, match := range answer.Matches {
			t.row(scoreText(match.Score, match.Estimated), match.Key)
		}
	})
}

func noteApproximation(approximate *tasks.Approximation) {
	if approximate != nil {
		note("Searched by inverted lists, which find about %.0f%% of the best matches; --exhaustive reads every image.", 100*approximate.Recall)
	}
}

// scoreText marks an estimate with a tilde.
func scoreText(score float32, estimated bool) string {
	if estimated {
		return fmt.Sprintf("~%.4f", score)
	}
	return fmt.Sprintf("%.4f", score)
}
