/** An element or a component, whatever its props. */
interface Described {
  type: unknown;
  props: unknown;
  key: unknown;
}

/** What can be shown. Text is always shown as text. */
type Child = Described | string | number | false | null | undefined | readonly Child[];

type Elements = import("preact").JSX.IntrinsicElements;

/** The tag of a selector such as "button.primary". */
type TagOf<Selector> = Selector extends `${infer Tag}.${string}` ? Tag : Selector;

type AttributesOf<Selector> = (TagOf<Selector> extends keyof Elements ? Elements[TagOf<Selector>] : never) &
  Partial<Record<`data-${string}`, string>>;

/** A query string. An array repeats its name, and an empty value is left out. */
type QueryParameters = Record<string, string | number | false | null | undefined | string[]>;

/** In fractions of a picture's width and height. */
type Point = API.Point;

/** An indexed image. */
type ImageName = API.DecisionImage;
