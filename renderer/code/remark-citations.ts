import type { Nodes, PhrasingContent, Root } from 'mdast';
import { parseCitation, splitCitations } from './citations.ts';

/** Turns each `path:line` outside a link into a link to itself. */
export function remarkCitations(): (tree: Root) => void {
  return visit;
}

function visit(node: Nodes): void {
  if (node.type === 'link' || node.type === 'linkReference' || !('children' in node)) return;
  const parent: { children: Nodes[] } = node;
  parent.children = parent.children.flatMap((child): Nodes[] => {
    if (child.type === 'inlineCode' && parseCitation(child.value)) return [link(child.value, child)];
    if (child.type === 'text')
      return splitCitations(child.value).map(({ text: value, cites }) =>
        cites ? link(value, { type: 'inlineCode', value }) : { type: 'text', value },
      );
    visit(child);
    return [child];
  });
}

function link(citation: string, content: PhrasingContent): PhrasingContent {
  return { type: 'link', url: citation.replaceAll('%', '%25'), children: [content] };
}
