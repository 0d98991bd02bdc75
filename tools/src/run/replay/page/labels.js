// Writes names on the map so that none covers another.

const LABEL_HEIGHT = 16;
/** Above, below, right, left, and then the corners. */
const SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
/** How far from its figure a label may stand. Past the first, a line joins them. */
const GAPS = [3, 20, 37, 54];

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const boxAround = ([x, y], width, height) => ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });

function findRoom({ at, radius }, width, taken) {
  for (const gap of GAPS) {
    for (const [right, down] of SIDES) {
      const middle = [at[0] + right * (radius + gap + width / 2), at[1] + down * (radius + gap + LABEL_HEIGHT / 2)];
      const box = boxAround(middle, width, LABEL_HEIGHT);
      const fits = isOnScreen([box.left, box.top]) && isOnScreen([box.right, box.bottom]);
      if (fits && !taken.some((other) => overlap(box, other))) return { middle, box, gap };
    }
  }
  return null;
}

/** Each label has a `text`, a `colour`, and the `at` and `radius` of its figure. The first choose first. */
function drawLabels(labels) {
  const taken = labels.map(({ at, radius }) => boxAround(at, 2 * radius, 2 * radius));
  const size = camera.width < 500 ? 11 : 13;
  Object.assign(pen, { font: `600 ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const label of labels.filter(({ at }) => isOnScreen(at))) {
    const room = findRoom(label, pen.measureText(label.text).width + 4, taken);
    if (!room) continue;
    const { middle, box, gap } = room;
    taken.push(box);
    if (gap > GAPS[0]) {
      Object.assign(pen, { strokeStyle: label.colour, lineWidth: 1 });
      pen.stroke(pathOf([[label.at, [clamp(label.at[0], box.left, box.right), clamp(label.at[1], box.top, box.bottom)]]]));
    }
    Object.assign(pen, { strokeStyle: "#11141a", lineWidth: 3, fillStyle: label.colour });
    pen.strokeText(label.text, ...middle);
    pen.fillText(label.text, ...middle);
  }
}
