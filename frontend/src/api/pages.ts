/** The page size of each list whose service has refused a larger one. */
const sizes = new Map<string, number>();

/** As `fetch`, but a list longer than the service's largest page is gathered from several. */
export async function fetchInPages(request: Request): Promise<Response> {
  const url = new URL(request.url);
  const limit = Number(url.searchParams.get("limit"));
  const size = sizes.get(url.pathname) ?? Number.POSITIVE_INFINITY;
  if (limit > size) return gather(request, limit, size);

  const response = await fetch(request);
  if (response.status !== 422 || !limit) return response;
  const stated = /limit is ([\d,]+)\. .*MAX_PAGE_SIZE/.exec(await response.clone().text())?.[1];
  if (!stated) return response;
  sizes.set(url.pathname, Number(stated.replaceAll(",", "")));
  return fetchInPages(request);
}

async function gather(request: Request, limit: number, size: number): Promise<Response> {
  const url = new URL(request.url);
  const offset = Number(url.searchParams.get("offset"));
  const items: unknown[] = [];
  while (true) {
    url.searchParams.set("limit", String(Math.min(size, limit - items.length)));
    const response = await fetch(url, { headers: request.headers, signal: request.signal });
    // A log has no offset, and its panel shows as many lines as it gets.
    if (!response.ok || url.pathname.endsWith("/log")) return response;
    const page = await response.json();
    items.push(...page.items);
    if (page.items.length < size || items.length >= limit) return Response.json({ ...page, items });
    url.searchParams.set("offset", String(offset + items.length));
  }
}
