package refresh

import (
	"encoding/json"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Notification is what nearset takes from a bucket's message: which objects to
// look at. What happened to them does not matter, so neither does its order.
type Notification struct {
	Objects []string // bucket/key

	// Confirm is the address that a person must visit to start an SNS subscription.
	Confirm string
}

type change struct {
	Bucket struct{ Name string }
	Object struct{ Key string }
}

// message covers AWS's and MinIO's records, EventBridge's events and SNS's envelope.
type message struct {
	Records []struct {
		EventName string
		S3        change
	}
	Detail *change
	Event  string // of a test message

	Type, Message, SubscribeURL string
}

// ParseNotification reads the body of a bucket notification.
func ParseNotification(body []byte) (n Notification, err error) {
	var m message
	if err = json.Unmarshal(body, &m); err == nil && m.Type == "Notification" {
		body, m = []byte(m.Message), message{}
		err = json.Unmarshal(body, &m)
	}
	if err != nil {
		return n, problem.Invalid("the body is not a bucket notification: %w", err)
	}
	if m.Records == nil && m.Detail == nil && m.Event == "" && m.Type == "" {
		return n, problem.Invalid("the body is not a bucket notification: it has neither Records nor detail")
	}
	if m.Type == "SubscriptionConfirmation" {
		n.Confirm = m.SubscribeURL
	}
	for _, record := range m.Records {
		// MinIO reports reads too, and looking at an object is one: that would never end.
		if strings.Contains(record.EventName, "ObjectAccessed") {
			continue
		}
		key, err := url.QueryUnescape(record.S3.Object.Key)
		if err != nil {
			key = record.S3.Object.Key
		}
		n.add(record.S3, key)
	}
	if m.Detail != nil {
		// EventBridge does not say whether it encodes keys. A look at the wrong one is harmless.
		n.add(*m.Detail, m.Detail.Object.Key)
		if key, err := url.QueryUnescape(m.Detail.Object.Key); err == nil && key != m.Detail.Object.Key {
			n.add(*m.Detail, key)
		}
	}
	return n, nil
}

func (n *Notification) add(c change, key string) {
	const longestKey = 1024
	isFolder := key == "" || strings.HasSuffix(key, "/")
	if s3utils.CheckValidBucketName(c.Bucket.Name) == nil && !isFolder && len(key) <= longestKey && utf8.ValidString(key) {
		n.Objects = append(n.Objects, c.Bucket.Name+"/"+key)
	}
}
