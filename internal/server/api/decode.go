package api

import (
	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var strictJSON = huma.Format{
	Marshal:   huma.DefaultJSONFormat.Marshal,
	Unmarshal: func(data []byte, into any) error { return decodeJSON(data, into) },
}

// decodeJSON is encoding/json's Unmarshal, but for refusing a member that is given twice, of which that keeps the last.
func decodeJSON(data []byte, into any, more ...json.Options) error {
	namingTheMember := jsonv1.ReportErrorsWithLegacySemantics(false)
	return json.Unmarshal(data, into, jsonv1.DefaultOptionsV1(), jsontext.AllowDuplicateNames(false), namingTheMember, json.JoinOptions(more...))
}
