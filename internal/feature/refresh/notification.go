package refresh

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// deepestWrapping allows for a batch of SQS messages, each with an SNS envelope.
const deepestWrapping = 4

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

// message is any one layer of a notification.
type message struct {
	// Records are S3's own, or those of SQS or SNS as Lambda gets them. Messages are SQS's answer.
	Records, Messages []message

	// A record of S3, and an event of EventBridge.
	EventSource, EventName string
	S3, Detail             *change

	Event string // of a test message

	// An SQS message's body is text, or JSON where a pipe has parsed it.
	Body json.RawMessage

	// An envelope of SNS, and the record that holds one.
	Type, Message, SubscribeURL string
	Sns                         *message
}

// ParseNotification reads the body of a bucket notification. It refuses one with any
// part that it does not understand, so that the sender does not take that for delivered.
func ParseNotification(body []byte) (Notification, error) {
	var n Notification
	if err := n.parse(body, 0); err != nil {
		return Notification{}, problem.Invalid("the body is not a bucket notification: %w", err)
	}
	return n, nil
}

func (n *Notification) parse(body []byte, depth int) error {
	if depth > deepestWrapping {
		return errors.New("it is wrapped too deeply")
	}
	var m message
	var err error
	switch body = bytes.TrimSpace(body); {
	case bytes.HasPrefix(body, []byte(`"`)):
		var text string
		if err := json.Unmarshal(body, &text); err != nil {
			return err
		}
		return n.parse([]byte(text), depth+1)
	case bytes.HasPrefix(body, []byte("[")):
		if err = json.Unmarshal(body, &m.Records); len(m.Records) == 0 {
			m.Records = nil
		}
	default:
		err = json.Unmarshal(body, &m)
	}
	if err != nil {
		return err
	}
	return n.take(m, depth)
}

func (n *Notification) take(m message, depth int) error {
	switch {
	case m.Records != nil || m.Messages != nil:
		for _, inner := range append(m.Records, m.Messages...) {
			if err := n.take(inner, depth); err != nil {
				return err
			}
		}
	case m.Body != nil:
		return n.parse(m.Body, depth+1)
	case m.Sns != nil:
		return n.take(*m.Sns, depth)
	case m.Type == "Notification":
		return n.parse([]byte(m.Message), depth+1)
	case m.Type == "SubscriptionConfirmation":
		n.Confirm = m.SubscribeURL
	case strings.Contains(m.EventName, "ObjectAccessed"):
		// MinIO reports reads too, and looking at an object is one: that would never end.
	case m.S3 != nil:
		n.add(*m.S3, m.EventSource == "aws:s3" || m.EventSource == "minio:s3")
	case m.Detail != nil && m.Detail.Bucket.Name != "":
		n.add(*m.Detail, false)
	case m.Event == "" && m.Type != "UnsubscribeConfirmation":
		return errors.New("it has neither Records of S3 nor their detail")
	}
	return nil
}

// add takes a key in both spellings unless it is known to be URL-encoded. Ceph's keys are
// not, and EventBridge does not say. A look at the wrong one is harmless.
func (n *Notification) add(c change, encoded bool) {
	decoded, err := url.QueryUnescape(c.Object.Key)
	if err != nil || !encoded && decoded != c.Object.Key {
		n.addKey(c.Bucket.Name, c.Object.Key)
	}
	if err == nil {
		n.addKey(c.Bucket.Name, decoded)
	}
}

func (n *Notification) addKey(bucket, key string) {
	const longestKey = 1024
	isFolder := key == "" || strings.HasSuffix(key, "/")
	if s3utils.CheckValidBucketName(bucket) == nil && !isFolder && len(key) <= longestKey && utf8.ValidString(key) && !strings.Contains(key, "\x00") {
		n.Objects = append(n.Objects, bucket+"/"+key)
	}
}
