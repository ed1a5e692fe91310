package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/storage"
)

// patience is only reached by a test that is failing.
const patience = 90 * time.Second

// prelude is in scope in every script that a test runs. until tries a condition
// whenever the page changes, and only while nothing on it is loading. aimAt lets the
// mouse reach one element alone, and keeps in miss what it has hit instead.
const prelude = `
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => $$(selector).map((element) => element.textContent);
const labelled = (text) => $$("dialog[open] :is(a, button, label, summary)").concat($$("a, button, label, summary"))
	.find((element) => [...element.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent).join("") === text);
const onFirstScreen = (element) => scrollY === 0 && element?.getBoundingClientRect().top < innerHeight - 100;
const says = (text) => document.body.innerText.includes(text);
const parameter = (name) => new URLSearchParams(location.search).get(name);
const aimAt = (element) => {
	if (!element) return;
	window.aim = new AbortController();
	window.miss = "nothing";
	for (const name of ["mousedown", "click"]) addEventListener(name, (event) => {
		if (!event.composedPath().includes(element)) {
			window.miss = event.target.outerHTML.slice(0, 100);
			event.preventDefault();
			event.stopImmediatePropagation();
		} else if (name === "click") {
			window.miss = "";
			aim.abort();
		}
	}, { capture: true, signal: aim.signal });
	return element;
};
const until = (condition) => new Promise((resolve) => {
	let value;
	const attempt = () => {
		value ||= !$("[aria-busy=true]") && condition();
		if (value) resolve(value);
	};
	new MutationObserver(attempt).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
	for (const event of ["load", "focusin", "scroll", "input"]) document.addEventListener(event, () => setTimeout(attempt), true);
	attempt();
});`

// browser is Chromium with one tab on a test's own server. The test fails if a page
// logs an error, which a breach of its policy is, or asks another origin for anything.
type browser struct {
	t      *testing.T
	ctx    context.Context
	server *httptest.Server

	fault atomic.Pointer[testenv.Fault]

	mu         sync.Mutex
	complaints []string
	allowed    []string
}

func browse(t *testing.T, s *harness.Service, token, source string) *browser {
	location, err := storage.ParseLocation(source)
	harness.Check(t, err)
	handler := api.New(api.Config{
		Resources: s.Resources, Queue: s.Queue, Client: s.Client, Sources: []storage.Location{location}, Tokens: guard.Tokens{Administrator: token},
	})
	b := &browser{t: t}
	b.mend()
	b.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*b.fault.Load())(w, r, handler) }))
	t.Cleanup(b.server.Close)

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	b.ctx, _ = chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.ctx)
		quit()
		watching.Wait()
		for _, complaint := range b.complaints {
			if !slices.ContainsFunc(b.allowed, func(part string) bool { return strings.Contains(complaint, part) }) {
				t.Error(complaint)
			}
		}
	})
	harness.Check(t, chromedp.Do(b.ctx))

	console, requests := chromedp.Console(b.ctx), chromedp.Events(b.ctx, network.RequestWillBeSent)
	watching.Go(func() {
		for message := range console {
			if message.Type == chromedp.ConsoleError || message.IsException() {
				b.complain(message.Text + " at " + message.URL)
			}
		}
	})
	watching.Go(func() {
		for event, err := range requests {
			if err == nil && strings.HasPrefix(event.Request.URL, "http") && !strings.Contains(event.Request.URL, b.server.Listener.Addr().String()+"/") {
				b.complain("a request to " + event.Request.URL)
			}
		}
	})
	return b
}

// inject gives a fault the requests whose paths end with a route.
func (b *browser) inject(route string, fault testenv.Fault) {
	b.fault.Store(new(testenv.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, route) {
			fault(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	})))
}

func (b *browser) mend() { b.inject("", testenv.Pass) }

// hold makes a route's requests wait until release is called.
func (b *browser) hold(route string) (release func()) {
	released := make(chan struct{})
	b.inject(route, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-released:
			server.ServeHTTP(w, r)
		case <-b.ctx.Done():
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

// run runs a script at once, even while the page is loading.
func (b *browser) run(script string) {
	b.t.Helper()
	perform(b, script, chromedp.Evaluate[bool]("{"+prelude+script+"; true}"))
}

func (b *browser) back() {
	b.t.Helper()
	before := read[string](b, "location.href")
	b.run("history.back()")
	b.await("location.href !== %s", before)
}

func (b *browser) complain(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.complaints = append(b.complaints, text)
}

// allow lets pass the complaints that contain some text.
func (b *browser) allow(text ...string) { b.allowed = append(b.allowed, text...) }

// step is t.Run for a part of the browser's test.
func (b *browser) step(name string, run func(t *testing.T)) {
	parent := b.t
	defer func() { b.t = parent }()
	parent.Run(name, func(t *testing.T) {
		b.t = t
		run(t)
	})
}

func perform[T any](b *browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		ctx, cancel := context.WithTimeout(b.ctx, patience)
		defer cancel()
		page, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location + ": " + document.body.innerText.replace(/\s+/g, " ").slice(0, 1000)`))
		b.t.Fatalf("%s: %v, on %s", what, err, page)
	}
	return value
}

// read waits until a script's value is truthy, and returns it. The script is a
// format, whose %s take args as JSON.
func read[T any](b *browser, script string, args ...any) T {
	b.t.Helper()
	literals := make([]any, len(args))
	for i, arg := range args {
		literal, err := json.Marshal(arg)
		harness.Check(b.t, err)
		literals[i] = literal
	}
	script = fmt.Sprintf(script, literals...)
	return perform(b, script, chromedp.Evaluate[T]("{"+prelude+"until(() => "+script+")}", chromedp.EvalAwaitPromise))
}

func (b *browser) await(condition string, args ...any) {
	b.t.Helper()
	read[bool](b, "Boolean("+condition+")", args...)
}

func (b *browser) sees(text string) {
	b.t.Helper()
	b.await("says(%s)", text)
}

func (b *browser) open(path string) {
	b.t.Helper()
	perform(b, "open "+path, chromedp.Navigate(b.server.URL+path))
	b.await("true")
}

type box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

func (b box) middle() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

func (b *browser) locate(element string, args ...any) box {
	b.t.Helper()
	return read[box](b, `((e) => e && (e.scrollIntoView({ block: "center", inline: "center" }), e.getBoundingClientRect().toJSON()))(`+element+`)`, args...)
}

// clickOn clicks with the mouse on the element that a script finds. The page may move between
// measuring and clicking, so a click that lands elsewhere is swallowed and made again.
func (b *browser) clickOn(element string, args ...any) {
	b.t.Helper()
	for range 3 {
		at := b.locate("aimAt("+element+")", args...)
		perform(b, "click "+element, chromedp.MouseClickXY(at.middle()))
		// An error means that the click has led to another document.
		miss, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`window.aim?.abort(), window.miss ?? ""`))
		if err != nil || miss == "" {
			return
		}
		b.t.Logf("a click on %s %v hit %s", element, args, miss)
	}
	b.t.FailNow()
}

// click clicks on the link or button with a label.
func (b *browser) click(label string) {
	b.t.Helper()
	b.clickOn("labelled(%s)", label)
}

func (b *browser) press(keys string, options ...chromedp.KeyOption) {
	b.t.Helper()
	b.await("true")
	perform(b, "press "+keys, chromedp.KeyEvent(keys, options...))
}

// typeIn sends keys to the element that a selector finds.
func (b *browser) typeIn(selector, keys string) {
	b.t.Helper()
	b.await("$(%[1]s) && ($(%[1]s).focus(), true)", selector)
	b.press(keys)
}

func (b *browser) choose(selector, value string) {
	b.t.Helper()
	b.await(`$(%[1]s) && ($(%[1]s).value = %[2]s, $(%[1]s).dispatchEvent(new Event("change")))`, selector, value)
}

// shows waits for the keys below a selector, and checks them.
func (b *browser) shows(selector string, want []string) {
	b.t.Helper()
	if got := read[[]string](b, "texts(%s)", selector+" :is(.key, .path)"); !slices.Equal(got, want) {
		b.t.Fatalf("%s shows\n%q, want\n%q", selector, got, want)
	}
}

// loaded waits until there are pictures below a selector, and all have been decoded.
func (b *browser) loaded(selector string) {
	b.t.Helper()
	b.await(`$(%s) && $$(%[1]s).every((e) => e.naturalWidth > 0)`, selector+" :is(img, .missing)")
}

// fitsPhone checks that pages follow the dark scheme, and need no sideways scrolling
// on a small phone.
func (b *browser) fitsPhone(paths ...string) {
	b.t.Helper()
	perform(b, "narrow the window", chromedp.EmulateViewport(360, 700, chromedp.EmulateTouch))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
	harness.Check(b.t, err)
	for _, path := range paths {
		b.open(path)
		page := read[[]int](b, `((root) => [root.scrollWidth - root.clientWidth, parseInt(getComputedStyle(root).backgroundColor.slice(4))])($("html"))`)
		if overflow, red := page[0], page[1]; overflow > 0 || red > 50 {
			b.t.Errorf("%s is %d pixels too wide, and its background has a red of %d", path, overflow, red)
		}
	}
}
