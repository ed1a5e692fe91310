package attach

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

var listings = map[string]map[string]string{
	"a.jpg": {"seller": "Zoë", "price": "1234.5", "sold": "2024-12-31", "sku": "007"},
	"b.jpg": {"seller": "Bo", "price": "8", "sold": "", "sku": "1.200.300"},
}

var tables = map[string]string{
	"clean":    "key,seller,price,sold,sku\na.jpg,Zoë,1234.5,2024-12-31,007\nb.jpg,Bo,8,,1.200.300\n",
	"German":   "\ufeffShop, 2024\r\n\r\nKey;Seller;Price;Sold;SKU\r\na.jpg;Zoë;1.234,5;31.12.2024;'007\r\nb.jpg;Bo;8;;1.200.300\r\n;;;;\r\n",
	"American": "sku,key,seller,price,sold\n007,a.jpg, Zoë ,\"1,234.5\",12/31/24\n1.200.300,b.jpg,Bo,8\n",
	"dollars":  "key,seller,price,sold,sku\na.jpg,Zoë,\"$1,234.5\",12/31/24,007\nb.jpg,Bo,$8 ,,1.200.300\n",
	"euros":    "key;seller;price;sold;sku\na.jpg;Zoë;1.234,5 €;31.12.2024;007\nb.jpg;Bo;8 €;;1.200.300\n",
	"an export": "key,taken,modified,width,height,bytes,format,camera,seller,price,sold,sku,vector\n" +
		"a.jpg,,2024-01-01,4,3,99,jpeg,,Zoë,1234.5,2024-12-31,'007,\"[1,0]\"\nb.jpg,,2024-01-01,4,3,99,jpeg,,Bo,8,,1.200.300,\"[0,1]\"\n",
	"data frame": ",key,seller,price,sold,sku\n0,a.jpg,Zoë,1234.5,31 Dec 2024,007\n1,b.jpg,Bo,8,,1.200.300\n",
}

func TestTablesReadAlike(t *testing.T) {
	type listing struct {
		Key    string  `parquet:"key"`
		Seller string  `parquet:"seller,dict"`
		Price  float64 `parquet:"price"`
		Sold   int32   `parquet:"sold,date,optional"`
		SKU    string  `parquet:"sku"`
	}
	var typed bytes.Buffer
	if err := parquet.Write(&typed, []listing{{"a.jpg", "Zoë", 1234.5, 20088, "007"}, {"b.jpg", "Bo", 8, 0, "1.200.300"}}); err != nil {
		t.Fatal(err)
	}
	all := maps.Clone(tables)
	all["Parquet"] = typed.String()
	for name, text := range all {
		if got, err := ParseAttributes([]byte(text)); err != nil || !reflect.DeepEqual(got.ByKey, listings) {
			t.Errorf("%s: %q, %v", name, got.ByKey, err)
		}
	}
}

func TestColumnsAreStandardised(t *testing.T) {
	for column, want := range map[string]string{
		"31/12/2024|n/a|01/02/2024": "2024-12-31|n/a|2024-02-01",
		"12,5|#N/A|1.234":           "12.5|#N/A|1234",
		"−3|4":                      "-3|4",
		"-$3|($4.50)|5":             "-3|-4.50|5",
		"$3|€4":                     "$3|€4",
		"3$50|(4)":                  "3$50|(4)",
		"$|$$":                      "$|$$",
	} {
		text := "key;value\n"
		for i, cell := range strings.Split(column, "|") {
			text += fmt.Sprintf("%d;%s\n", i, cell)
		}
		request, err := ParseAttributes([]byte(text))
		for i, cell := range strings.Split(want, "|") {
			if got := request.ByKey[fmt.Sprint(i)]["value"]; err != nil || got != cell {
				t.Errorf("%s gave %q for %q, %v", column, got, cell, err)
			}
		}
	}
}

var faults = map[string]string{
	"a.jpg,Ann\n":                       `heads a column "key"`,
	"key,seller\n":                      "no line below",
	"key,seller\na.jpg,Ann,Lee\n":       "line 2 has 3 cells",
	"key,seller\n,Ann\n":                "line 2 has no key",
	"key,seller\na.jpg,A\na.jpg,B\n":    "line 3 gives",
	"key,seller,Seller\na.jpg,A,B\n":    "two columns",
	"key,width\na.jpg,3\n":              "another name",
	"key,a<b\na.jpg,3\n":                "cannot name",
	"key,sold\na.jpg,01/02/2024\n":      "2024-02-01 or 2024-01-02",
	"key;price\na.jpg;7\nb.jpg;1,234\n": "line 3 has \"1,234\"",
	"PAR1 and no more":                  "damaged",
}

func TestFaultsInTablesAreNamed(t *testing.T) {
	for text, want := range faults {
		if _, err := ParseAttributes([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", text, err, want)
		}
	}
}

func FuzzParseAttributes(f *testing.F) {
	for _, text := range slices.Concat(slices.Collect(maps.Values(tables)), slices.Collect(maps.Keys(faults))) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		request, err := ParseAttributes(data)
		if _, hasEmptyKey := request.ByKey[""]; err == nil && (len(request.ByKey) == 0 || hasEmptyKey) {
			t.Errorf("got %q", request.ByKey)
		}
	})
}
