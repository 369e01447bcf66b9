// Starts the views that this run has something for. They meet only in state.js.

import { startAdvice } from "./advice.js";
import { startBuffers } from "./buffers.js";
import { absence, data, hasTimeline } from "./data.js";
import { byId, unhide } from "./dom.js";
import { startFigures } from "./figures.js";
import { startFindings } from "./findings.js";
import { startNavigation } from "./navigation.js";
import { startOverview } from "./overview.js";
import { startRoofline } from "./roofline.js";
import { startCode } from "./source.js";
import { chooseLine } from "./state.js";
import { startTheme } from "./theme.js";
import { startTimeline } from "./timeline.js";
import { hideTooltip } from "./tooltip.js";

startTheme();
startFigures();
startFindings();
if (hasTimeline) {
  unhide("plots");
  startNavigation();
  startOverview();
  startTimeline();
  startBuffers();
} else {
  unhide("absence").textContent = absence;
}
startCode();
if (data.roofline) {
  unhide("analysis");
  startAdvice();
  startRoofline();
  // A link to an anchor would load the notebook itself into the page's frame.
  for (const id of ["advice", "roofline"]) {
    unhide(`to-${id}`).addEventListener(
      "click",
      () => byId(id).scrollIntoView({ block: "nearest" }),
    );
  }
}

document.addEventListener("scroll", hideTooltip, { capture: true });
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  chooseLine(null);
  hideTooltip();
});
