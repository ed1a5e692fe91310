package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Namespaces of XMP (ISO 16684-1).
const (
	nsRDF       = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	nsDublin    = "http://purl.org/dc/elements/1.1/"
	nsBasic     = "http://ns.adobe.com/xap/1.0/"
	nsEXIF      = "http://ns.adobe.com/exif/1.0/"
	nsLaterEXIF = "http://cipa.jp/exif/1.0/"
	nsTIFF      = "http://ns.adobe.com/tiff/1.0/"
	nsPhotoshop = "http://ns.adobe.com/photoshop/1.0/"
	nsIPTC      = "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
	nsLightroom = "http://ns.adobe.com/lightroom/1.0/"
)

// harmless is the kind of what programs record of their own work.
const harmless Metadata = 0

// xmpKinds gives the kind of a property, or else of its namespace. Any other is of OtherNotes.
var xmpKinds = map[string]Metadata{
	nsDublin + "title": Caption, nsDublin + "description": Caption, nsPhotoshop + "Headline": Caption,
	nsEXIF + "UserComment": Caption, nsTIFF + "ImageDescription": Caption,
	nsDublin + "subject": Keywords, nsLightroom + "hierarchicalSubject": Keywords,
	nsBasic + "Label":    Rating,
	nsDublin + "creator": Credit, nsDublin + "rights": Credit, nsPhotoshop + "Credit": Credit, nsPhotoshop + "Source": Credit,
	nsTIFF + "Artist": Credit, nsTIFF + "Copyright": Credit, nsLaterEXIF + "CameraOwnerName": Credit,
	nsPhotoshop + "City": Place, nsPhotoshop + "State": Place, nsPhotoshop + "Country": Place,
	nsIPTC + "Location": Place, nsIPTC + "CountryCode": Place,

	nsDublin + "format": harmless, nsBasic + "ModifyDate": harmless, nsBasic + "MetadataDate": harmless, nsBasic + "Thumbnails": harmless,
	nsPhotoshop + "ColorMode": harmless, nsPhotoshop + "ICCProfile": harmless, nsPhotoshop + "LegacyIPTCDigest": harmless,
	nsPhotoshop + "DocumentAncestors": harmless, nsPhotoshop + "History": harmless,
	nsBasic + "mm/":                 harmless, // identifiers and the history of saving
	"http://www.gimp.org/xmp/":      harmless,
	"http://ns.adobe.com/xmp/note/": harmless,
	nsEXIF:                          harmless, // the rest of these three repeats EXIF
	nsTIFF:                          harmless,
	nsLaterEXIF:                     harmless,
}

// maxXMPBytes bounds the time spent on parsing. Larger packets hold embedded images.
const maxXMPBytes = 1 << 20

// addXMP reads a packet. One that cannot be read is held only by the same bytes.
func (v *inventory) addXMP(packet []byte) {
	packet = bytes.TrimRight(packet, "\x00")
	if len(packet) == 0 {
		return
	}
	if len(packet) > maxXMPBytes || v.readXMP(packet) != nil {
		v.add(OtherNotes, packet)
	}
}

// readXMP gives each value, however deeply nested, to the top-level property that it is in.
func (v *inventory) readXMP(packet []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(packet))
	var path []xml.Name // the open properties and their fields
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if isOverlong(token.Name) || slices.ContainsFunc(token.Attr, func(a xml.Attr) bool { return isOverlong(a.Name) }) {
				return errors.New("a name is too long")
			}
			if isProperty(token.Name) {
				path = append(path, token.Name)
			}
			for _, attribute := range token.Attr {
				if isProperty(attribute.Name) {
					v.addProperty(append(path, attribute.Name), attribute.Value)
				} else if attribute.Name.Local == "resource" {
					v.addProperty(path, attribute.Value)
				}
			}
		case xml.EndElement:
			if isProperty(token.Name) {
				path = path[:len(path)-1]
			}
		case xml.CharData:
			v.addProperty(path, string(token))
		}
	}
}

// isOverlong reports a name that would take too much memory, repeated for each of its values.
func isOverlong(name xml.Name) bool { return len(name.Space)+len(name.Local) > 256 }

func isProperty(name xml.Name) bool {
	return !slices.Contains([]string{"", "xmlns", "adobe:ns:meta/", "http://www.w3.org/XML/1998/namespace", nsRDF}, name.Space)
}

func (v *inventory) addProperty(path []xml.Name, value string) {
	value = strings.TrimSpace(value)
	if len(path) == 0 || value == "" {
		return
	}
	property := path[0].Space + path[0].Local
	switch property {
	case nsEXIF + "DateTimeOriginal", nsPhotoshop + "DateCreated":
		v.addTime(value)
	case nsBasic + "CreateDate", nsEXIF + "DateTimeDigitized":
		v.created = cmp.Or(v.created, value)
	case nsBasic + "CreatorTool":
		v.Software = cmp.Or(v.Software, shortText(value))
	case nsBasic + "Rating":
		v.addRating(value)
	case nsTIFF + "Make":
		v.addField(CaptureData, "make", value)
	case nsTIFF + "Model":
		v.addField(CaptureData, "model", value)
	case nsEXIF + "GPSLatitude":
		v.addCoordinate("latitude", sexagesimal(value), value)
	case nsEXIF + "GPSLongitude":
		v.addCoordinate("longitude", sexagesimal(value), value)
	default:
		if kind, known := xmpKinds[property]; known {
			if kind != harmless {
				v.addText(kind, value)
			}
		} else if _, known := xmpKinds[path[0].Space]; !known {
			v.addField(OtherNotes, property+" "+path[len(path)-1].Local, value)
		}
	}
}

// sexagesimal splits a coordinate such as "48,8.123N".
func sexagesimal(coordinate string) (parts []float64) {
	for part := range strings.SplitSeq(strings.TrimRight(coordinate, "NSEW"), ",") {
		number, _ := strconv.ParseFloat(strings.TrimSpace(part), 64) // a broken part counts as zero
		parts = append(parts, number)
	}
	return parts
}
