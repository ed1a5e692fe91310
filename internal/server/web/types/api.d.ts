// Generated from the OpenAPI document by: go test ./cmd/nearset -run Reference -update

declare namespace API {
  interface Answer {
    matches: Array<Match>;
    method: string;
    generation: number;
    approximate?: Approximation;
    error?: string;
    shortlist?: Shortlist;
  }
  interface Approximation {
    recall: number;
  }
  interface AttributesRequest {
    by_key: Record<string, Record<string, string>>;
  }
  interface AttributesResult {
    set: number;
    unknown_keys: Array<string>;
  }
  interface AuditFiles {
    csv: string;
  }
  interface AuditRequest {
    clusters?: number;
    labels?: Labels;
    method?: string;
    outliers?: number;
  }
  interface AuditResult {
    generation: number;
    images: number;
    labelled: number;
    findings: Array<Finding>;
    clusters: Array<Cluster>;
    files: AuditFiles;
    method?: string;
    warnings?: Array<string>;
  }
  interface Branch {
    from_layer: string;
    to_layer: string;
    from: number;
    to: number;
    strengths: Array<number>;
  }
  interface Catalogue {
    methods: Array<MethodInfo>;
  }
  interface CheckMatch {
    key: string;
    relation: "identical" | "copy" | "edited" | "similar";
    score: number;
    differences: Array<string>;
    in_image: Array<Point>;
    in_match: Array<Point>;
  }
  interface CheckRequest {
    image?: string;
    key?: string;
    where?: Array<string>;
  }
  interface CheckResult {
    seen: boolean;
    matches: Array<CheckMatch>;
    generation: number;
    unchecked?: Array<UncheckedImage>;
  }
  interface ClassEvaluation {
    class: string;
    queries: number;
    precision_at_20: number;
    map: number;
    at_k: Array<Cutoff>;
    curve: Array<number>;
  }
  interface Cluster {
    typical: string;
    keys: Array<string>;
  }
  interface CollectionPage {
    collections: Array<Summary>;
    sources: Array<string>;
    next?: string;
  }
  interface CollectionSettings {
    exclude?: Array<string>;
    include?: Array<string>;
    labels?: Labels;
    methods?: Array<string>;
    params?: Record<string, string>;
    schedule?: string;
    source?: string;
  }
  interface ColourShare {
    colour: string;
    shares: Array<number>;
  }
  interface Cutoff {
    k: number;
    precision: number;
    recall: number;
  }
  interface Decision {
    as: "different" | "keep-all" | "keeper" | "agreed" | "undecided";
    images?: Array<DecisionImage>;
    keys?: Array<string>;
  }
  interface DecisionImage {
    collection: string;
    key: string;
  }
  interface DeletedJobs {
    deleted: number;
  }
  interface Differences {
    aligned: boolean;
    to_other: Array<number>;
    from_other: Array<number>;
    regions: Array<Region>;
  }
  interface Duplicate {
    collection: string;
    key: string;
    size: number;
    width: number;
    height: number;
    digest: string;
    relation: "keep" | "identical" | "copy" | "edited" | "similar";
    removable: boolean;
    score: number;
    identical: boolean;
    differences: Array<string>;
    identical_to?: string;
    modified?: string;
    reason?: string;
  }
  interface DuplicateGroup {
    id: string;
    keys: Array<string>;
    members: Array<Duplicate>;
    freed_bytes: number;
  }
  interface DuplicatesFiles {
    csv: string;
  }
  interface DuplicatesRequest {
    against?: string;
    match?: "identical" | "copy" | "edited" | "similar";
    prefer?: Array<string>;
    protect?: Array<string>;
    where?: Array<string>;
  }
  interface DuplicatesResult {
    generation: number;
    images: number;
    already_there: number;
    copies: number;
    copy_bytes: number;
    reviewed: number;
    changed: number;
    groups: Array<DuplicateGroup>;
    files: DuplicatesFiles;
    against?: string;
    against_generation?: number;
    against_indexed?: string;
    decisions?: string;
    indexed?: string;
    match?: "identical" | "copy" | "edited" | "similar";
    warnings?: Array<string>;
  }
  interface DuplicatesStatus {
    job: string;
    stale: boolean;
    changes: Array<string>;
    reviews: Array<GroupReview>;
  }
  interface ErrorDetail {
    location?: string;
    message?: string;
    value?: unknown;
  }
  interface ErrorModel {
    detail?: string;
    errors?: Array<ErrorDetail>;
    instance?: string;
    status?: number;
    title?: string;
    type?: string;
  }
  interface EvaluationFiles {
    precision_recall: string;
    precision_at_k: string;
    classes: string;
  }
  interface EvaluationRequest {
    k?: number;
    labels?: Labels;
    methods?: Array<string>;
    params?: Record<string, string>;
    queries?: number;
  }
  interface EvaluationResult {
    methods: Array<MethodEvaluation>;
    generation: number;
    images: number;
    unlabelled: number;
    alone: number;
    unmatched: number;
    files: EvaluationFiles;
    method: string;
    classes: Array<ClassEvaluation>;
    estimated: number;
    queries: number;
    precision_at_20: number;
    map: number;
    at_k: Array<Cutoff>;
    curve: Array<number>;
    unmatched_keys?: Array<string>;
    unsigned?: number;
  }
  interface Example {
    image?: string;
    key?: string;
    region?: Region;
    text?: string;
    vector?: Array<number>;
  }
  interface ExplainedMatch {
    method: string;
    score: number;
    exact: boolean;
    plain: string;
    summary: string;
    flow_graph?: Array<Branch>;
    histograms?: Array<ColourShare>;
    overlays?: Array<Overlay>;
    parts?: Array<Part>;
    shared_neighbours?: Array<string>;
  }
  interface ExportFiles {
    data: string;
    keys: string;
  }
  interface ExportRequest {
    format?: "parquet" | "csv" | "npy";
    method?: string;
    no_vectors?: boolean;
    unique?: boolean;
    where?: Array<string>;
  }
  interface ExportResult {
    dimensions: number;
    generation: number;
    images: number;
    duplicates: number;
    without_vector: number;
    files: ExportFiles;
    method?: string;
  }
  interface Finding {
    key: string;
    kind: "blurry" | "dark" | "bright" | "blank" | "tiny" | "outlier" | "mislabelled" | "conflicting_labels";
    score: number;
    copy_key?: string;
    copy_label?: string;
    label?: string;
    likely_label?: string;
  }
  interface Folder {
    prefix: string;
    images: number;
    first: string;
  }
  interface ForgetRequest {
    keys: Array<string>;
  }
  interface ForgetResult {
    forgotten: Array<string>;
    unknown_keys: Array<string>;
    deleted_jobs: number;
  }
  interface Grid {
    columns: number;
    rows: number;
    shared: Array<number>;
    colours?: Array<string>;
  }
  interface GroupReview {
    group: number;
    agreed?: boolean;
    apart?: Array<number>;
    at_risk?: Array<number>;
    keeper?: number;
    kept?: Array<number>;
    removable?: Array<number>;
  }
  interface HeatScale {
    low: number;
    high: number;
    colours: Array<string>;
  }
  interface Image {
    key: string;
    width: number;
    height: number;
    bytes: number;
  }
  interface ImageAttributes {
    key: string;
    attributes: Record<string, string>;
  }
  interface ImagePage {
    images: Array<Image>;
    total: number;
    offset: number;
    folders?: Array<Folder>;
    next?: string;
    next_folders?: string;
    previous?: string;
  }
  interface ImportRequest {
    keys: Array<string>;
    vectors: Array<Array<number>>;
    method: string;
    replace?: boolean;
    skip_unknown?: boolean;
  }
  interface ImportResult {
    imported: number;
    dimensions: number;
    unknown_keys: Array<string>;
  }
  interface IndexRequest {
    allow_removals?: boolean;
    drop_methods?: Array<string>;
    drop_patterns?: Array<string>;
    exclude?: Array<string>;
    full?: boolean;
    include?: Array<string>;
    keys?: Array<string>;
    labels?: Labels;
    methods?: Array<string>;
    params?: Record<string, string>;
    schedule?: string;
    source?: string;
  }
  interface IndexResult {
    indexed: number;
    unchanged: number;
    moved: number;
    removed: number;
    skipped: number;
    excluded: number;
    generation: number;
    fitted?: Array<string>;
    repaired?: Array<string>;
    unread?: number;
  }
  interface Job {
    id: string;
    kind: string;
    collection: string;
    state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
    done: number;
    total: number;
    created: string;
    updated: string;
    error?: string;
    error_kinds?: Array<string>;
    estimated_cpu_seconds?: number;
    finished?: string;
    has_upload?: boolean;
    phase?: string;
    request?: unknown;
    request_bytes?: number;
    result?: string;
    started?: string;
  }
  interface JobPage {
    jobs: Array<Job>;
    workers: number;
    next?: string;
  }
  interface Labels {
    by_key?: Record<string, string>;
    folders?: boolean;
  }
  interface Match {
    key: string;
    score: number;
    estimated?: boolean;
  }
  interface MatrixFiles {
    matrix: string;
    keys: string;
    column_keys?: string;
    heat_map?: string;
    heat_scores?: string;
    neighbours?: string;
  }
  interface MatrixRequest {
    against?: string;
    exhaustive?: boolean;
    format?: "npy" | "csv";
    method?: string;
    params?: Record<string, string>;
    rerank?: boolean;
    top?: number;
  }
  interface MatrixResult {
    method: string;
    generation: number;
    rows: number;
    columns: number;
    estimated: number;
    files: MatrixFiles;
    against?: string;
    approximate?: Approximation;
    heat_scale?: HeatScale;
    shortlist?: Shortlist;
    top?: number;
  }
  interface MethodEvaluation {
    method: string;
    classes: Array<ClassEvaluation>;
    estimated: number;
    queries: number;
    precision_at_20: number;
    map: number;
    at_k: Array<Cutoff>;
    curve: Array<number>;
  }
  interface MethodInfo {
    name: string;
    summary: string;
    params?: Array<Param>;
  }
  interface Noticed {
    objects: number;
  }
  interface Overlay {
    name: string;
    grids: Array<Grid>;
  }
  interface Param {
    name: string;
    summary: string;
    default: string;
    indexed: boolean;
    choices?: Array<string>;
    max?: number;
    min?: number;
    text?: boolean;
    whole?: boolean;
  }
  interface Part {
    name: string;
    score: number;
  }
  interface Point {
    x: number;
    y: number;
  }
  interface Query {
    exhaustive?: boolean;
    image?: string;
    k?: number;
    key?: string;
    like?: Array<Example>;
    method?: string;
    min_score?: number;
    offset?: number;
    params?: Record<string, string>;
    prefix?: string;
    region?: Region;
    text?: string;
    unlike?: Array<Example>;
    vector?: Array<number>;
    where?: Array<string>;
  }
  interface QueryRequest {
    queries: Array<Query>;
  }
  interface QueryResult {
    answers: Array<Answer>;
  }
  interface Region {
    x: number;
    y: number;
    width: number;
    height: number;
  }
  interface Shortlist {
    method: string;
    size: number;
  }
  interface Skip {
    key: string;
    reason: string;
  }
  interface SkippedPage {
    skipped: Array<Skip>;
    next?: string;
  }
  interface Summary {
    name: string;
    source: string;
    methods: Array<string>;
    searchable: Array<string>;
    images: number;
    skipped: number;
    bytes: number;
    generation: number;
    error?: string;
    etag?: string;
    exclude?: Array<string>;
    include?: Array<string>;
    labelled?: boolean;
    next_run?: string;
    params?: Record<string, Record<string, string>>;
    published?: string;
    schedule?: string;
  }
  interface UncheckedImage {
    key: string;
    reason: string;
  }
}
