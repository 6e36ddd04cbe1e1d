/** "1:05" is 65. An empty field is null. */
export const secondsIn = (text) => (text ? text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) : null);
