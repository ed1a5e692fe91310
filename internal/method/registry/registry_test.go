package registry

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/method"
)

func TestParametersReachTheirMethods(t *testing.T) {
	got, err := Assign([]string{"cch", "tnm", "bfnm"}, map[string]string{"epsilon": "0.1", "tnm.epsilon": "0.15", "distance": "euclidean"})
	want := Settings{"cch": {"distance": "euclidean"}, "tnm": {"epsilon": "0.15"}, "bfnm": {"epsilon": "0.1"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
	for param, cause := range map[string]string{"speed": "none of cch, tnm", "pfg.bins": "none of", "cch.epsilon": "it takes distance", "epsilon": "a number from"} {
		if _, err := Assign([]string{"cch", "tnm"}, map[string]string{param: "NaN"}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: want %q, got %v", param, cause, err)
		}
	}
}

func TestMethodsTakeOnlyTheirOwnModels(t *testing.T) {
	for _, owner := range All {
		model, err := GenericModel(t.Context(), owner, owner.Defaults())
		if err != nil {
			t.Fatal(err)
		}
		for _, taker := range All {
			if taker.Pretrained != nil {
				continue
			}
			var want error
			if taker.Fit != nil && taker.Name != owner.Name {
				want = method.ErrBadModel
			}
			if _, err := taker.New(taker.Defaults(), model); !errors.Is(err, want) {
				t.Errorf("%s with the model of %s: got %v, want %v", taker.Name, owner.Name, err, want)
			}
		}
	}
}
