export { PacegateError } from "./model/error.js";
