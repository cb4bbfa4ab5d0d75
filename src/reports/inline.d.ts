/** A script or style sheet of src/page/, which the build bundles into text. */
declare module "inline:*" {
  const text: string;
  export default text;
}
