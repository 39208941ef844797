import { WIDGET_KIND, withSchema } from "../support/generator-examples.ts";

export const EXAMPLES = {
  "openapi/dangling-reference":
    withSchema(`{"definitions": {"parts": {"type": "array"}, "widget": {${WIDGET_KIND},
    "properties": {"parts": {"$ref": "#/definitions/«prats→parts»"}}}}}`),
  "openapi/no-kinds": withSchema(`{\n"definitions": {"widget": {«→${WIDGET_KIND}»}}}`),
  "openapi/not-a-schema": withSchema(`{\n"definitions": «[→{"widget": »{${WIDGET_KIND}}«]→}»}`),
};
