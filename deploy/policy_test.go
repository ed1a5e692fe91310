package deploy_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type policy struct {
	Version   string
	Statement []struct {
		Sid, Effect      string
		Action, Resource []string
	}
}

func readPolicy(t *testing.T) (p policy) {
	harness.Check(t, json.Unmarshal([]byte(read(t, "s3-policy.json")), &p))
	return p
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	harness.Check(t, err)
	return string(text)
}

// assume gives this process keys that have only the policy.
func assume(t *testing.T, server *testenv.S3, p policy) {
	text, err := json.Marshal(p)
	harness.Check(t, err)
	role, err := credentials.NewSTSAssumeRole(server.Endpoint, credentials.STSAssumeRoleOptions{
		AccessKey: server.AccessKey, SecretKey: server.SecretKey, Policy: string(text),
	})
	harness.Check(t, err)
	keys, err := role.GetWithContext(nil)
	harness.Check(t, err)
	server.Setenv(t)
	t.Setenv("AWS_ACCESS_KEY_ID", keys.AccessKeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", keys.SecretAccessKey)
	t.Setenv("AWS_SESSION_TOKEN", keys.SessionToken)
}

// use takes a collection through its life, in a store of the test's own.
func use(t *testing.T) error {
	redis, store := harness.EmbeddedRedis(t), "s3://nearset/"+t.Name()
	client, err := tasks.Dial(t.Context(), redis, store)
	if err != nil {
		return err
	}
	defer client.Close()
	s := harness.Connect(t, redis, store)
	s.AddWorker(t)
	if _, err := harness.Try[tasks.IndexResult](t, s, "c", tasks.IndexRequest{Source: "s3://images", Methods: []string{"cch"}}); err != nil {
		return err
	}
	if _, err := harness.Try[tasks.IndexResult](t, s, "c", tasks.IndexRequest{Keys: []string{"absent.jpg"}}); err != nil {
		return err
	}
	found := harness.Do[tasks.QueryResult](t, s, "c", tasks.QueryRequest{Queries: []tasks.Query{{Example: tasks.Example{Key: harness.Key(0)}}}})
	if matches := found.Answers[0].Matches; len(matches) != 1 || matches[0].Key != harness.Key(1) {
		t.Errorf("found %v", matches)
	}
	return s.Resources.Indexes.Of("c").Destroy(t.Context())
}

func TestPolicy(t *testing.T) {
	server := testenv.MinIO(t)
	server.Bucket(t, "nearset")
	images := server.Bucket(t, "images")
	for seed := range 2 {
		harness.Check(t, storage.WriteAll(t.Context(), images, harness.Key(seed), harness.Picture(seed)))
	}

	t.Run("enough", func(t *testing.T) {
		assume(t, server, readPolicy(t))
		harness.Check(t, use(t))
		limited, err := storage.Open(images.Location())
		harness.Check(t, err)
		if err := storage.WriteAll(t.Context(), limited, "new.jpg", nil); !errors.Is(err, storage.ErrDenied) {
			t.Errorf("writing to the source: %v", err)
		}
		if err := limited.Delete(t.Context(), harness.Key(0)); !errors.Is(err, storage.ErrDenied) {
			t.Errorf("deleting from the source: %v", err)
		}
	})

	for i, statement := range readPolicy(t).Statement {
		for j, action := range statement.Action {
			t.Run(statement.Sid+"-needs-"+action[len("s3:"):], func(t *testing.T) {
				less := readPolicy(t)
				if less.Statement[i].Action = slices.Delete(less.Statement[i].Action, j, j+1); len(statement.Action) == 1 {
					less.Statement = slices.Delete(less.Statement, i, i+1)
				}
				assume(t, server, less)
				// A job's error comes back as text.
				if err := use(t); err == nil || !strings.Contains(err.Error(), storage.ErrDenied.Error()) && !strings.Contains(err.Error(), "not permitted") {
					t.Errorf("want a denial, got %v", err)
				}
			})
		}
	}
}
