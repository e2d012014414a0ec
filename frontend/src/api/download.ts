/** Save a response as the file it names. A plain link could not carry the token. */
export function save({ data, response }: { data?: Blob; response: Response }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(data as Blob);
  link.download = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? "";
  link.click();
  URL.revokeObjectURL(link.href);
}
