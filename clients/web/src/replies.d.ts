// The parts of the replies that the explorer reads. api/openapi.json describes them in full.

/** An integer beyond 2^53 - 1 arrives as a string. */
type Whole = number | string;
type Triple = [number, number, number];
type Fields = Record<string, unknown>;

interface Problem {
  code: string;
  detail: string;
  pointer?: string;
  line?: number;
}
interface Place {
  block: Triple;
  thread: Triple;
}
interface MapReply {
  count: number;
  code?: string;
  element_bytes?: number;
  columns: { block: number[]; thread: number[]; index: (Whole | null)[]; line: number[]; kind: string[] };
}
interface LocateReply {
  results: { index: Whole; count: Whole; owners: Place[] }[];
}
interface Finding {
  kind: string;
  severity: "error" | "warning";
  certain: boolean;
  count: Whole;
  message: string;
  threads: Place[];
  buffer?: string;
  line?: number;
  other_line?: number;
  index?: Whole;
  cause?: { line: number };
}
interface BufferReport {
  space: string;
  unit: string;
  length: Whole;
  accesses: Whole;
  min: Whole | null;
  max: Whole | null;
}
interface CheckReply {
  verdict: "ok" | "incomplete" | "faulty";
  threads: Whole;
  buffers: Record<string, BufferReport>;
  findings: Finding[];
}
interface Site {
  line?: number;
  buffer: string;
  space: "global" | "shared";
  kind: "load" | "store" | "atomic";
  bytes: number;
  advice: string | null;
  note?: string;
  requests: Whole;
  sectors?: Whole;
  ideal_sectors?: Whole;
  wavefronts?: Whole;
  ideal_wavefronts?: Whole;
}
interface AccessReply {
  sampled: boolean;
  sites: Site[];
  uncounted: { line: number; message: string }[];
}
interface Occupancy {
  block_threads: number;
  blocks_per_sm: number;
  warps_per_sm: number;
  fraction: number;
  limited_by: string[];
}
interface Parameter {
  name: string;
  type: string;
  kind: string;
  members?: Parameter[];
}
interface Kernel {
  name: string;
  registers: number;
  shared_bytes: number;
  local_bytes: number;
  spill_bytes: number;
  occupancy: Occupancy;
  parameters?: Parameter[];
}
interface InspectReply {
  arch: string;
  kernels: Kernel[];
}
interface PlanReply {
  grid: Triple;
  block: Triple;
  threads: Whole;
  idle_threads: Whole;
  folded: boolean;
  code: string;
  arch: string;
  occupancy: Occupancy;
}
interface CompareReply {
  device: string;
  copy: { gb_per_s: number };
  variants: { name: string; gb_per_s: number; fraction_of_copy: number }[];
}
interface ProbeReply {
  threads: Whole;
  count: number;
  columns: Record<string, Whole[]>;
}
interface DevicesReply {
  devices: { name: string; arch: string; multiprocessors: number }[];
  no_gpu?: string;
}
