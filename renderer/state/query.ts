import {
  keepPreviousData,
  type Query,
  QueryClient,
  skipToken,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query';
import type { Input, MethodName, Output } from '#shared/api/index.ts';
import { call, onPush } from './bridge.ts';

export const queryClient = new QueryClient({
  defaultOptions: {
    // The engine is in the same app and says when an answer has changed, so the network's state is beside the point.
    queries: { staleTime: Infinity, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** Fetches again every answer on screen whose method's name starts with `topic`. */
export async function refresh(topic: string): Promise<void> {
  const predicate = ({ queryKey }: Query): boolean => String(queryKey[0]).startsWith(topic);
  // A fetch for a view that has closed would end by marking its answer as fresh.
  await queryClient.cancelQueries({ predicate, type: 'inactive' });
  // A query's first fetch is joined rather than restarted, and its answer may be older than the change.
  const joins = queryClient.isFetching({ predicate: (query) => predicate(query) && !query.state.data }) > 0;
  await queryClient.invalidateQueries({ predicate });
  if (joins) await queryClient.invalidateQueries({ predicate });
}

onPush('stale', ({ topic }) => void refresh(topic));

export interface CallOptions {
  /** Shows the last answer while the one for a new input loads. */
  keepPrevious?: boolean;
  /** For answers that change without a `stale` push: 0 fetches on every mount. */
  staleTime?: number;
  refetchInterval?: number | false;
}

// React Query refuses `undefined` as data, which some methods return.
const unbox = <Value>({ value }: { value: Value }): Value => value;

/** A method's answer, kept fresh by `stale` pushes. Without an input, nothing is fetched. */
export function useCall<Name extends MethodName>(
  name: Name,
  input: Input<Name> | undefined,
  { keepPrevious, ...options }: CallOptions = {},
): UseQueryResult<Output<Name>> {
  return useQuery({
    queryKey: [name, input],
    queryFn: input === undefined ? skipToken : async () => ({ value: await call(name, input) }),
    select: unbox<Output<Name>>,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    ...options,
  });
}
