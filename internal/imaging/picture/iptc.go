package picture

import "strconv"

// addPhotoshop reads a list of Photoshop's image resources.
func (v *inventory) addPhotoshop(resources fields) {
	const iptc, firstPath, lastPath = 0x404, 2000, 2997
	for string(resources.take(4)) == "8BIM" {
		id := resources.number(2)
		resources.take(resources.number(1) | 1) // a name, padded to an even size
		length := resources.number(4)
		body := resources.take(length)
		resources.take(length & 1)
		switch {
		case id == iptc:
			v.addIPTC(body)
		case id >= firstPath && id <= lastPath:
			v.add(Payload, body) // an outline that someone drew
		}
	}
}

// iptcKinds gives the kind of the datasets in the application record of IPTC's IIM 4.2.
var iptcKinds = map[int]Metadata{
	5: Caption, 105: Caption, 120: Caption,
	25: Keywords,
	80: Credit, 110: Credit, 115: Credit, 116: Credit,
	90: Place, 92: Place, 95: Place, 100: Place, 101: Place,
}

func (v *inventory) addIPTC(datasets fields) {
	const (
		tagMarker, applicationRecord = 0x1c, 2
		version                      = 0
		dateCreated, timeCreated     = 55, 60
		dateDigitised, timeDigitised = 62, 63
		program, programVersion      = 65, 70
	)
	var day, clock string
	for datasets.number(1) == tagMarker {
		record, id, length := datasets.number(1), datasets.number(1), datasets.number(2)
		if length >= 0x8000 { // the length of the length
			length = datasets.number(min(length-0x8000, 4))
		}
		value := string(datasets.take(length))
		if record != applicationRecord {
			continue
		}
		switch id {
		case version, dateDigitised, timeDigitised, program, programVersion:
		case dateCreated:
			day = value
		case timeCreated:
			clock = value
		default:
			if kind, known := iptcKinds[id]; known {
				v.addText(kind, value)
			} else {
				v.addField(OtherNotes, "IPTC "+strconv.Itoa(id), value)
			}
		}
	}
	if day != "" {
		v.addTime(day + " " + clock)
	}
}
