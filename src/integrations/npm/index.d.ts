/**
 * Waives rules, or every waivable one for "all", until the current test ends. Outside a test, it
 * lasts until the file ends. With no guard it does nothing.
 *
 * @throws if tests are running side by side, since they would all get the waiver.
 */
export function allow(rule: string, ...more: string[]): void;
