package attribute

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
)

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		condition    string
		holds, fails []string
	}{
		{"a=café, Tea", []string{"CAFÉ", "cafe\u0301", "tea"}, []string{"cafe", ""}},
		{"a!=x,y", []string{"z", ""}, []string{"X", "y"}},
		{`a=x\, y`, []string{"x, y"}, []string{"x", "y"}},
		{"a=", []string{""}, []string{"0"}},
		{"a!=", []string{"0"}, []string{""}},
		{"a = 7", []string{"7", "7.0"}, []string{"007", "70"}},
		{"a=12345678901234567", []string{"12345678901234567"}, []string{"12345678901234568"}},
		{"a<10", []string{"9", "-20", "07", "1e-05"}, []string{"10", "100", "", "NaN", "n/a"}},
		{"a>=2.5", []string{"2.50", "10"}, []string{"2.49"}},
		{"a=2023-07", []string{"2023-07-01", "2023-07-31 23:59:59"}, []string{"2023-08-01", "2023"}},
		{"a>2023", []string{"2024-01-01", "2023.5"}, []string{"2023-12-31T23:00:00Z", "2023"}},
		{"a<=2023-07-14", []string{"2023-07-14T18:00"}, []string{"2023-07-15"}},
		{"format=JPG", []string{"jpeg"}, []string{"png"}},
		{"bytes>2MB", []string{"2000001"}, []string{"2000000"}},
	} {
		parsed, err := parseCondition(c.condition)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range slices.Concat(c.holds, c.fails) {
			if got, err := parsed.holdsOf(parseValue(text)); err != nil || got != slices.Contains(c.holds, text) {
				t.Errorf("%s of %q: %t, %v", c.condition, text, got, err)
			}
		}
	}
}

func TestBuiltInNumbersAndTimesAreTestedAsTextsAre(t *testing.T) {
	const newYear = 1704067200 // 2024
	for _, c := range []struct {
		column *Column
		wanted []string
	}{
		{&Column{Name: "width", Type: Number, numbers: []float64{99, 100, 101, math.NaN()}}, []string{"100", "99.5", "99,101", "", "100,"}},
		{&Column{Name: "taken", Type: Time, numbers: []float64{newYear - 1, newYear, newYear + 86400, math.NaN()}}, []string{"2023-12", "2024-01-01", "", "2023-12-31,"}},
	} {
		for _, operator := range []string{"=", "!=", "<", "<=", ">", ">="} {
			for _, wanted := range c.wanted {
				parsed, err := parseCondition(c.column.Name + operator + wanted)
				if err != nil && operator != "=" {
					continue // an order needs one value
				}
				rows := parsed.rowsByNumber(c.column)
				for row := range c.column.numbers {
					if want, err := parsed.holdsOf(parseValue(c.column.Text(row))); err != nil || rows.Has(row) != want || rows.Has(len(c.column.numbers)) {
						t.Errorf("%s of %q: %t, %v", parsed.text, c.column.Text(row), rows.Has(row), err)
					}
				}
			}
		}
	}
}

func TestWrongConditionsAreRefused(t *testing.T) {
	for _, text := range []string{"", "a", "=1", "a=>1", "a<>1", "a<", "a<x", "a<1,2", "width=wide", "taken>5", "taken=31/12/2024", `a=x,y\`} {
		if err := Check([]string{text}); !errors.Is(err, problem.ErrInvalid) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(`a!=x\,y,2024-01`, "12")
	f.Fuzz(func(t *testing.T, text, stored string) {
		if got := Decode(Values{"a": stored}.Encode())["a"]; got != stored {
			t.Errorf("%q was stored as %q", stored, got)
		}
		if c, err := parseCondition(text); err == nil {
			if holds, err := c.holdsOf(parseValue(stored)); holds && err != nil {
				t.Errorf("%q holds of %q, with %v", text, stored, err)
			}
		}
	})
}
