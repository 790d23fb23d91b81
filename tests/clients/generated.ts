// Chats through the types that openapi-typescript made. Its arguments are the base URL and a key.

import createClient from "openapi-fetch";
import type { paths } from "./forgium.js";

const [baseUrl, key] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
const { data, error } = await client.POST("/v1/channels/http/messages", {
  body: { data: { user_id: "u1", text: "email de Ana" } },
});
const text: string = data ? data.text : error.detail;
console.log(text);
