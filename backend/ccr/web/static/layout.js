// Where each row and each group's heading lies in a list of fixed heights, without any of them having to exist.

export class Layout {
  /** `groups` are [label, count] pairs that cover all the rows, or none. */
  constructor(total, groups, rowHeight, headingHeight) {
    Object.assign(this, { total, rowHeight, headingHeight });
    let first = 0;
    this.headings = groups.map(([label, count], position) => {
      const heading = { label, count, first, top: first * rowHeight + position * headingHeight };
      first += count;
      return heading;
    });
    this.height = total * rowHeight + groups.length * headingHeight;
  }

  top(index) {
    return index * this.rowHeight + this.headings.filter(({ first }) => first <= index).length * this.headingHeight;
  }

  indexAt(y) {
    const above = this.headings.filter(({ top }) => top < y).length;
    return Math.max(0, Math.min(this.total - 1, Math.floor((y - above * this.headingHeight) / this.rowHeight)));
  }
}
