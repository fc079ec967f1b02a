// Elements are only ever made here, and data only ever becomes text nodes.

const byId = (id) => document.getElementById(id);

// A child is a node, text, or a list of children. One that is null or false is left out.
function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return parent;
}

function el(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

// Shows a message in an element, or hides the element if there is none.
function say(id, message) {
  fill(byId(id), message).hidden = !message;
}
