package table

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const secondsPerDay = 24 * 60 * 60

// cellText spells a value of a Parquet column, which stores dates and decimals as integers.
func cellText(value parquet.Value, column parquet.Type) string {
	if value.IsNull() {
		return ""
	}
	switch logical := cmp.Or(column.LogicalType(), &format.LogicalType{}).Value.(type) {
	case *format.DateType:
		return FormatTime(time.Unix(int64(value.Int32())*secondsPerDay, 0))
	case *format.TimestampType:
		return FormatTime(time.Unix(value.Int64()/int64(time.Second/logical.Unit.Value.Duration()), 0))
	case *format.DecimalType:
		return decimalText(value, int(logical.Scale))
	case *format.UUIDType:
		id := value.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	case *format.IntType:
		if !logical.IsSigned && value.Kind() == parquet.Int32 {
			return strconv.FormatUint(uint64(value.Uint32()), 10)
		}
		if !logical.IsSigned {
			return strconv.FormatUint(value.Uint64(), 10)
		}
	}
	switch value.Kind() {
	case parquet.Float:
		return floatText(float64(value.Float()), 32)
	case parquet.Double:
		return floatText(value.Double(), 64)
	case parquet.Int96: // Spark's timestamps: nanoseconds, and a Julian day
		const julianDayOf1970 = 2_440_588
		words := value.Int96()
		return FormatTime(time.Unix((int64(words[2])-julianDayOf1970)*secondsPerDay, int64(words[1])<<32|int64(words[0])))
	default:
		return value.String()
	}
}

// floatText takes NaN for a missing number, as data frames do.
func floatText(number float64, bits int) string {
	if math.IsNaN(number) {
		return ""
	}
	return strconv.FormatFloat(number, 'f', -1, bits)
}

func decimalText(value parquet.Value, scale int) string {
	unscaled := new(big.Int)
	switch value.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(value.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(value.Int64())
	default: // big-endian two's complement
		digits := value.ByteArray()
		unscaled.SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	const mostPlaces = 76 // in any decimal type
	scale = min(scale, mostPlaces)
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}
