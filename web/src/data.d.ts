// What src/view writes for the pages. Lengths are in millimetres unless a comment says otherwise.

type Outcome = "reached" | "tipped" | "stuck" | "timed_out" | "diverged";

interface Robot {
  name: string;
  /** SVG with no text in it. */
  drawing: string;
  reach: number;
  front: boolean;
  rear: boolean;
  /** m/s */
  cruise_speed: number;
  max_speed: number;
}

/** The time in ms, the first and last cell's x, and each known height's rise from the one before. */
type Scan = [number, number, number, (number | null)[]];

/** In seconds, millimetres, degrees, rad/s and m/s. */
interface Frame {
  time: number;
  x: number;
  z: number;
  pitch: number;
  rate: number;
  front: number;
  rear: number;
  speed: number;
  request: number;
  /** x and z in turn, as in every list of points. */
  contacts: number[];
}

/** A stretch of time, in seconds, for which the runtime gave one reason. */
interface Intervention {
  reason: string;
  state: string;
  from: number;
  to: number;
}

/** One controller in one episode. */
interface Track {
  outcome: Outcome;
  /** Higher is worse. From 1 up, it failed. */
  badness: number;
  pitch_travel: number;
  peak_pitch_rate: number;
  /** The time of that peak, s. */
  roughest: number;
  start: number;
  finish: number;
  events: Intervention[];
  scans: Scan[];
  frames: number[][];
}

interface Replay {
  course: number;
  episode: number;
  typical: boolean;
  worst_for: number[];
  ground: number[];
  tracks: Track[];
}

interface Spread {
  mean: number;
  sd: number;
}

/** A row of `eval --json`, which also has a spread under each metric's key. */
interface Result extends Record<Outcome, number> {
  controller: string;
  course: string;
  episodes: number;
  pitch_floor: number;
  /** Of the terrain that the course was cut from, and null for any other course. */
  cross_slope_deg: number | null;
  left_right_difference_m: number | null;
  /** The highest peak pitch rate of an episode that reached the goal. */
  hardest_jolt: number;
  failed_at: number[];
}

interface Controller {
  name: string;
  colour: number;
  fixed: boolean;
  curve: { file: string; problem?: string; columns?: Record<string, (number | null)[]> } | null;
}

interface Course {
  name: string;
  hazard: boolean;
  /** A fixed course that the passable rule would refuse. */
  beyond: boolean;
  /** Its terrain has a cross slope above the noise of a scan. */
  has_cross_slope: boolean;
  /** Null if each episode draws its own. */
  ground: number[] | null;
}

/** One controller's means over the episodes that both it and another finished. */
interface PairedMeans {
  episode_count: number;
  peak_pitch_rate: number;
  pitch_travel: number;
}

interface Evaluation {
  robot: Robot;
  settings: Record<string, string>;
  subject: number;
  controllers: Controller[];
  courses: Course[];
  metrics: string[];
  /** With the controllers of one course together. */
  results: Result[];
  /** Indexed by the controller, then by the other one. */
  paired_means: PairedMeans[][];
  replays: Replay[];
}

interface PlaySetup {
  robot: Robot;
  robot_flag: string;
  controller: string | null;
  reflex: string | null;
  courses: { name: string; random: boolean }[];
}

interface PlayState {
  run: number;
  phase: "driving" | "finished" | "fallen" | "diverged";
  frame: number[];
  scan: Scan | null;
  state: string;
  reason: string;
  logged_seconds: number;
  log_full: boolean;
  falls: number;
  scene?: { course: number; start: number; finish: number; ground: number[] };
}
