package api_test

import (
	"encoding/binary"
	"net/url"
	"testing"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/tasks"
)

func TestAttributesAndVectorsOverHTTP(t *testing.T) {
	s := newSite(t, "")
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	a, b := harness.Key(0), harness.Key(1)
	const routes = "/v1/collections/c/"

	finish[tasks.AttributesResult](s, s.call("POST", routes+"attributes", `{"by_key":{`+quote(a)+`:{"seller":"Ann","price":"5"},`+quote(b)+`:{"seller":"Bo"}}}`))
	patched := want[attach.ImageAttributes](t, 200, s.call("PATCH", routes+"attributes?key="+url.QueryEscape(a), `{"price":"7"}`))
	if got := patched.Attributes; got["seller"] != "Ann" || got["price"] != "7" || got["format"] != "jpeg" {
		t.Errorf("got %v", got)
	}
	wantProblem(t, 404, "absent", s.call("PATCH", routes+"attributes?key=absent", `{"price":"7"}`))

	keys := `{"method":"mine","keys":[` + quote(a) + `,` + quote(b) + `],`
	wantProblem(t, 422, "has 1 numbers", s.call("POST", routes+"import", keys+`"vectors":[[1,0],[1]]}`))
	finish[tasks.ImportResult](s, s.call("POST", routes+"import", keys+`"vectors":[[1,0],[1,1]]}`))
	array, _ := binary.Append(npy.Header("<f4", 1, 2), binary.LittleEndian, []float32{1, 0})
	for parameters, key := range map[string]string{"k=1": a, "offset=1": b, "where=seller%3Dbo,cy&where=width>1": b} {
		if answer := want[tasks.Answer](t, 200, s.call("POST", routes+"search?"+parameters, string(array))); len(answer.Matches) != 1 || answer.Matches[0].Key != key {
			t.Errorf("%s gave %+v", parameters, answer)
		}
	}
	wantProblem(t, 422, "followed by its keys", s.call("POST", routes+"vectors?method=file", string(array)))
	wantProblem(t, 422, "neither", s.call("POST", routes+"vectors?method=file", "PK"))
	wantProblem(t, 422, "Parquet", s.call("POST", routes+"vectors?method=file", "PAR1 cut short"))
	wantProblem(t, 404, "absent", s.call("POST", routes+"vectors?method=file", string(array)+"absent"))
	want[tasks.ImportResult](t, 200, s.call("POST", routes+"vectors?method=file", string(array)+b+"\n"))
	if answer := want[tasks.Answer](t, 200, s.call("POST", routes+"search?method=file", string(array))); len(answer.Matches) != 1 || answer.Matches[0].Key != b {
		t.Errorf("the file's vectors gave %+v", answer)
	}
	wantProblem(t, 422, "null", s.call("POST", routes+"search", `{"vector":[1,null]}`))
	wantProblem(t, 422, "3 numbers", s.call("POST", routes+"search?method=mine", `{"vector":[1,2,3]}`))
}
