// Records a voice note with the microphone.

const MAX_SECONDS = 20 * 60; // A longer one would not be transcribed.

// Resolves once recording has begun, to a function that ends it. `onEnd(file, seconds)` then gets the result.
export async function record(onEnd) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 32000 }), parts = [], began = Date.now();
  const limit = setTimeout(() => recorder.stop(), (MAX_SECONDS - 1) * 1000);
  recorder.ondataavailable = ({ data }) => parts.push(data);
  recorder.onstop = () => {
    clearTimeout(limit);
    stream.getTracks().forEach((track) => track.stop());
    onEnd(new File(parts, "voice", { type: parts[0]?.type.split(";")[0] }), Math.max(Math.round((Date.now() - began) / 1000), 1));
  };
  recorder.start();
  return () => recorder.stop();
}
