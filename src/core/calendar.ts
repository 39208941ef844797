export const MONTHS =
  "January February March April May June July August September October November December".split(" ");

/** In the order of `Date.getUTCDay`. */
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
