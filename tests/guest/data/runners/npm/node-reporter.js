// Reports as Jest and Vitest do with --json.
module.exports = async function* report(events) {
  const assertionResults = [];
  for await (const { type, data } of events) {
    if (type === 'test:stderr') console.error(data.message);
    if (type === 'test:diagnostic') assertionResults.at(-1)?.failureMessages.push(data.message);
    if ((type === 'test:pass' || type === 'test:fail') && data.details.type !== 'suite') {
      const status = type === 'test:pass' ? 'passed' : 'failed';
      assertionResults.push({ title: data.name, status, failureMessages: [] });
    }
  }
  yield JSON.stringify({ testResults: [{ assertionResults }] });
};
