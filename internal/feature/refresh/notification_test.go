package refresh

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nearset-search/nearset/internal/base/problem"
)

func records(event string, keys ...string) string {
	var list []string
	for _, key := range keys {
		list = append(list, fmt.Sprintf(`{"eventSource":"aws:s3","eventName":%q,"s3":{"bucket":{"name":"shop"},"object":{"key":%q,"size":5}}}`, event, key))
	}
	return `{"Records":[` + strings.Join(list, ",") + `]}`
}

func eventBridge(key string) string {
	return fmt.Sprintf(`{"version":"0","detail-type":"Object Created","source":"aws.s3","detail":{"bucket":{"name":"shop"},"object":{"key":%q}}}`, key)
}

func sns(message string) string {
	quoted, _ := json.Marshal(message)
	return fmt.Sprintf(`{"Type":"Notification","Subject":"Amazon S3 Notification","Message":%s,"UnsubscribeURL":"https://sns.example/stop"}`, quoted)
}

func sqs(body string) string {
	quoted, _ := json.Marshal(body)
	return fmt.Sprintf(`{"messageId":"1","eventSource":"aws:sqs","body":%s}`, quoted)
}

const (
	put         = "ObjectCreated:Put"
	testMessage = `{"Service":"Amazon S3","Event":"s3:TestEvent","Bucket":"shop"}`
)

var notifications = []struct {
	name, body string
	keys       []string
	confirm    string
}{
	{name: "AWS", body: records(put, "a/b.jpg", "c.jpg"), keys: []string{"a/b.jpg", "c.jpg"}},
	{name: "AWS deletion", body: records("ObjectRemoved:DeleteMarkerCreated", "a.jpg"), keys: []string{"a.jpg"}},
	{name: "MinIO", body: `{"EventName":"s3:ObjectCreated:Put","Key":"shop/a/b c.jpg",` + records("s3:"+put, "a%2Fb+c.jpg")[1:], keys: []string{"a/b c.jpg"}},
	{name: "escapes", body: records(put, "a+b", "a%2Bb", "50%25", "%2541", "caf%C3%A9"), keys: []string{"a b", "a+b", "50%", "%41", "café"}},
	{name: "a key that cannot be encoded", body: records(put, "50% a+b"), keys: []string{"50% a+b"}},
	{name: "reads", body: records("s3:ObjectAccessed:Head", "a.jpg")},
	{name: "keys that no image has", body: records(put, "", "folder%2F", "%FF", strings.Repeat("k", 1025))},
	{name: "the longest key", body: records(put, strings.Repeat("%C3%A9", 512)), keys: []string{strings.Repeat("é", 512)}},
	{name: "not a bucket", body: strings.Replace(records(put, "a.jpg"), "shop", "shop/a", 1)},
	{name: "no records", body: records(put)},
	{name: "test message", body: testMessage},
	{name: "EventBridge", body: eventBridge("a/café 50%.jpg"), keys: []string{"a/café 50%.jpg"}},
	{name: "EventBridge, encoded or not", body: eventBridge("a+b%21"), keys: []string{"a+b%21", "a b!"}},
	{name: "SNS", body: sns(records(put, "a+%22b%22.jpg")), keys: []string{`a "b".jpg`}},
	{name: "EventBridge through SNS", body: sns(eventBridge("a.jpg")), keys: []string{"a.jpg"}},
	{name: "test message through SNS", body: sns(testMessage)},
	{name: "Ceph", body: strings.Replace(records(put, "a+b%21"), "aws:s3", "ceph:s3", 1), keys: []string{"a+b%21", "a b!"}},
	{name: "SQS through Lambda", body: `{"Records":[` + sqs(records(put, "a")) + "," + sqs(sns(records(put, "b"))) + "," + sqs(testMessage) + "]}", keys: []string{"a", "b"}},
	{name: "SQS through a pipe", body: "[" + sqs(sns(eventBridge("a"))) + `,{"body":` + records(put, "b") + "}]", keys: []string{"a", "b"}},
	{name: "SQS as received", body: `{"Messages":[` + strings.Replace(sqs(records(put, "a")), `"body"`, `"Body"`, 1) + "]}", keys: []string{"a"}},
	{name: "SNS through Lambda", body: `{"Records":[{"EventSource":"aws:sns","Sns":` + sns(records(put, "a")) + "}]}", keys: []string{"a"}},
	{name: "SNS subscription", body: `{"Type":"SubscriptionConfirmation","Message":"You have chosen","SubscribeURL":"https://sns.example/go"}`, confirm: "https://sns.example/go"},
	{name: "SNS subscription ended", body: `{"Type":"UnsubscribeConfirmation","Message":"You have chosen","SubscribeURL":"https://sns.example/go"}`},
}

func TestParseNotification(t *testing.T) {
	for _, c := range notifications {
		var want []string
		for _, key := range c.keys {
			want = append(want, "shop/"+key)
		}
		got, err := ParseNotification([]byte(c.body))
		if err != nil || !slices.Equal(got.Objects, want) || got.Confirm != c.confirm {
			t.Errorf("%s: got %q, %v; want %q and %q", c.name, got, err, want, c.confirm)
		}
	}
}

func TestOtherBodiesAreRefused(t *testing.T) {
	for _, body := range []string{"", "null", "{}", "[]", "<xml/>", `{"Records":3}`, `{"keys":["a.jpg"]}`, records(put, "a.jpg")[:40], sns("hello"), sns("{}"),
		sqs("hello"), `{"Records":[{"kinesis":{}}]}`, `{"detail":{"instance-id":"i-1"}}`, sqs(sqs(sqs(sqs(records(put, "a")))))} {
		if n, err := ParseNotification([]byte(body)); !errors.Is(err, problem.ErrInvalid) {
			t.Errorf("%s: got %q, %v", body, n, err)
		}
	}
}

func FuzzParseNotification(f *testing.F) {
	for _, c := range notifications {
		f.Add(c.body)
	}
	f.Add("a b+c%20/é.jpg")
	f.Fuzz(func(t *testing.T, text string) {
		n, err := ParseNotification([]byte(text))
		if err != nil && (!errors.Is(err, problem.ErrInvalid) || n.Objects != nil) {
			t.Fatalf("got %q, %v", n, err)
		}
		for _, object := range n.Objects {
			if bucket, key, _ := strings.Cut(object, "/"); bucket == "" || key == everything {
				t.Fatalf("%q is not bucket/key", object)
			}
		}

		if key := text + ".jpg"; utf8.ValidString(key) && len(key) <= 1024 && !strings.Contains(key, "\x00") {
			n, err := ParseNotification([]byte(sns(records(put, url.QueryEscape(key)))))
			if err != nil || !slices.Equal(n.Objects, []string{"shop/" + key}) {
				t.Fatalf("the key %q came back as %q, %v", key, n.Objects, err)
			}
		}
	})
}
