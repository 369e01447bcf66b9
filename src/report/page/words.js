// How the page names the parts of a run.

import { element } from "./dom.js";
import { counted, grouped } from "./numbers.js";
import { chooseLine } from "./state.js";

export const PIPE_ROLES = {
  S: "The scalar unit. It issues all instructions, and reads and writes single elements.",
  V: "The vector unit. It computes on tiles in UB.",
  M: "The cube unit. It multiplies matrices from L0A and L0B into L0C.",
  MTE1: "Moves the cube unit's operands from L1 to L0A and L0B.",
  MTE2: "Loads from global memory.",
  MTE3: "Stores from UB.",
  FIX: "Takes the cube unit's results out of L0C.",
};

export const strong = (text) => element("b", {}, text);

/** "softmax.py:14". */
export const placeText = ({ file, number }) => (number > 0 ? `${file.name}:${number}` : file.name);

export const laneText = ({ pipe, core }) => `${pipe} of ${core.name}`;

export const spanText = (start, end) =>
  `${counted(end - start, "cycle")}, from ${grouped(start)} to ${grouped(end)}`;

export const addressText = ({ begin, end }) => `bytes ${grouped(begin)} to ${grouped(end - 1)}`;

/** A button that chooses a line, and scrolls to the views of it. */
export function lineLink(line, label = placeText(line)) {
  const click = () => {
    chooseLine(line);
    document.querySelector("#source").scrollIntoView({ block: "nearest" });
  };
  return element("button", { class: "link", title: line.file.path, click }, label);
}
