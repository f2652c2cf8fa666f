// Debian packages Vega as separate modules, which the build appends to this file, each in a call of addModule.
const modules = {};
function addModule(name, body) {
  const module = { exports: {} };
  body(module.exports, module, (needed) => modules[needed]);
  modules[name] = module.exports;
}
function joinModules() {
  Object.assign(modules["vega-dataflow"].transforms, modules["vega-transforms"], modules["vega-view-transforms"], modules["vega-encode"]);
  return { ...modules["vega-util"], ...modules["vega-functions"], ...modules["vega-parser"], ...modules["vega-view"] };
}
