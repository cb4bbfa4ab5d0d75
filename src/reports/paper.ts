// What a report needs to know about the PDF's pages, without loading what writes them.

/** The room on a page, in a chart's pixels. */
export const PDF_WIDTH = 760;
export const PDF_HEIGHT = 1080;
/** Between two blocks. */
export const PDF_GAP = 16;

export interface PdfOptions {
  /** A font file for the characters that DejaVu Sans lacks. */
  font?: string;
  warn?: (warning: string) => void;
}
