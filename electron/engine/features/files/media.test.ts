// Images and PDFs are decoded by workers, which exist only in the bundle.
import { randomBytes } from 'node:crypto';
import photon from '@silvia-odwyer/photon-node';
import { expect, onTestFinished, test } from 'vitest';
import { startCliRig } from '#testing/cli.ts';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { pdf, png } from '#testing/media-files.ts';
import { startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';

/** Its top half is white, and its EXIF says to turn it clockwise. */
function sidewaysPhoto() {
  const source = png(4000, 80, (y) => Buffer.alloc(12_000, y < 40 ? 255 : 0));
  const jpeg = photon.PhotonImage.new_from_byteslice(source).get_bytes_jpeg(90);
  const exif = 'ffe100224578696600004d4d002a00000008000101120003000000010006000000000000';
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif, 'hex'), jpeg.subarray(2)]);
}

async function readAll(files: Record<string, string | Buffer>, reads: object[]) {
  const rig = await startCliRig();
  for (const [name, content] of Object.entries(files)) rig.put(name, content);
  rig.model.script([call(...reads.map((args): [string, object] => ['read_file', args]))]);
  expect(await rig.run('Read them.')).toMatchObject({ code: 0, stdout: 'Done.\n' });
  return rig.model.requests.at(-1);
}

test('the built command shrinks images, turns them upright, and refuses bombs and damaged ones', async () => {
  const files = {
    'icon.png': png(8, 8, () => Buffer.alloc(24)),
    'tall.png': png(90, 9000, () => Buffer.alloc(270)),
    'noise.png': png(1200, 1200, () => randomBytes(3600)),
    'photo.jpg': sidewaysPhoto(),
    'bomb.png': png(50_000, 50_000),
    'cut.png': png(3000, 3000),
  };
  const request = await readAll(
    files,
    Object.keys(files).map((path) => ({ path })),
  );
  expect(request?.results).toEqual([
    'icon.png is an image.',
    'tall.png was scaled from 90×9000 to 20×2000 pixels.',
    'noise.png is an image.',
    'photo.jpg was scaled from 80×4000 to 40×2000 pixels.',
    'bomb.png is 50000×50000 pixels, and the limit is 80 megapixels.',
    'cut.png is damaged, and cannot be read as an image.',
  ]);
  const sent = [...JSON.stringify(request?.body).matchAll(/base64,([^"]+)/g)].map(([, data = '']) =>
    Buffer.from(data, 'base64'),
  );
  expect(sent[0]).toEqual(files['icon.png']);
  expect(sent[2]?.length).toBeLessThan(3_750_000);
  const decoded = sent.map((bytes) => photon.PhotonImage.new_from_byteslice(bytes));
  expect(decoded.map((image) => image.get_width())).toEqual([8, 20, 1200, 40]);
  const pixels = decoded[3]?.get_raw_pixels() ?? [];
  expect([pixels[0], pixels[39 * 4]].map((red = 0) => red > 128)).toEqual([false, true]);
}, 60_000);

test("a server's images are shrunk too, and one that cannot be is left out alone", async () => {
  const images = [png(50_000, 50_000), png(4000, 10, () => Buffer.alloc(12_000))];
  const content = images.map((bytes) => ({ type: 'image', mimeType: 'image/jpeg', data: bytes.toString('base64') }));
  const mcp = await startScriptedMcp({ 'tools/call': () => ({ content }) });
  onTestFinished(mcp.close);
  const rig = await startCliRig({ mcpServers: { camera: { url: mcp.url } } });
  rig.model.script([call(['mcp__camera__hello', {}])]);
  await rig.run('--auto', 'Look.');
  const request = rig.model.requests.at(-1);
  expect(request?.results[0]).toMatch(
    /Image 1 is 50000×50000.*not shown.*\n.*Image 2 was scaled from 4000×10 to 2000×5/,
  );
  expect(JSON.stringify(request?.body).match(/data:image\/\w+/g)).toEqual(['data:image/png']);
}, 60_000);

test('an attached bomb is refused before anything is sent', async () => {
  const rig = await startRig();
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  const images = [{ mediaType: 'image/png' as const, base64: png(50_000, 50_000).toString('base64') }];
  await expect(rig.call('sessions.send', { sessionId, text: 'Look.', images })).rejects.toThrow(
    'Image 1 is 50000×50000',
  );
});

test("the built command reads a PDF's text by pages, and says why it cannot", async () => {
  const hash = `<${'ab'.repeat(32)}>`;
  const files = {
    'a.pdf': pdf(['First page', '', ...Array.from({ length: 58 }, (_, at) => `Text ${at + 3}`)]),
    'locked.pdf': pdf(['Secret'], `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hash}/U${hash}>>`),
    'cut.pdf': '%PDF-1.7\n1 0 obj\n<<',
    'a.txt': 'one\ntwo\nthree\n',
  };
  const cases: [object, RegExp][] = [
    [{ path: 'a.pdf' }, /^1\t\[Page 1 of 60\]\n2\tFirst page\n.*\n.*scan[\s\S]*Text 50\n\n.*pages "51-60"/],
    [{ path: 'a.pdf', pages: 60 }, /^1\t\[Page 60 of 60\]\n2\tText 60$/],
    [{ path: 'a.pdf', pages: '61-70' }, /no page 61/],
    [{ path: 'a.pdf', pages: '1,3' }, /one page or one range/],
    [{ path: 'locked.pdf' }, /needs a password/],
    [{ path: 'cut.pdf' }, /damaged or incomplete/],
    [{ path: 'a.txt', pages: '1' }, /pages is for PDFs/],
    [{ file_path: 'a.txt', start_line: '2', end_line: '2' }, /^2\ttwo\n\n/],
    [{ path: 'a.txt', view_range: '[2, -1]' }, /^2\ttwo\n3\tthree$/],
    [{ path: 'a.txt', end_line: 2, limit: 1 }, /end_line and limit disagree/],
  ];
  const request = await readAll(
    files,
    cases.map(([args]) => args),
  );
  expect(request?.results).toEqual(cases.map(([, answer]) => expect.stringMatching(answer)));
}, 60_000);
