// The fields whose values are neither recorded nor shown.

const SECRET_FIELD =
  "[type=password i], [autocomplete$=password i], [autocomplete$=one-time-code i], [autocomplete*=cc- i]";
const SECRET_WORDS = /pass(word|code|phrase|wd)|\b(pwd|pin|cvc|cvv)\b/i;

/**
 * A password that is being shown is in a plain field, which only its words give away.
 * @param {Element} field
 */
function isSecretField(field) {
  const words = `${nameOf(field)} ${field.getAttribute("name")} ${field.getAttribute("id")}`;
  return (
    secretFields.has(field) ||
    is(field, SECRET_FIELD) ||
    (is(field, "input") && isTextField(field) && SECRET_WORDS.test(words))
  );
}
