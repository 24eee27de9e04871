// Starts Swagger UI, and mends what it leaves out for keyboards and screen readers.
(() => {
  const reference = document.getElementById("reference");
  new MutationObserver(() => {
    for (const example of reference.querySelectorAll("pre.example")) example.tabIndex = 0;
    for (const field of reference.querySelectorAll("[data-param-name] :is(input, select)")) {
      field.ariaLabel = field.closest("[data-param-name]").dataset.paramName;
    }
  }).observe(reference, { childList: true, subtree: true });
  // It puts a link inside each button, which a screen reader cannot present.
  const withoutInnerLinks = () => ({ components: { DeepLink: ({ text }) => text } });
  SwaggerUIBundle({ url: "/openapi.json", domNode: reference, validatorUrl: null, deepLinking: true, plugins: [withoutInnerLinks] });
})();
