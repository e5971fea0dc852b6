<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<corpus>
<documents>
<document id="CD1" document_level_value="CT-">
  <sentence id="CS1.0">小镇不会<event id="CE1.0" sentence_level_value="CT-">关闭</event>图书馆-EOP-.</sentence>
  <sentence id="CS1.1">-EOP-.</sentence>
  <sentence id="CS1.2">有人担心图书馆可能<event id="CE1.1" sentence_level_value="PS+">关闭</event>，但镇长否认将其<event id="CE1.2" sentence_level_value="CT-">关闭</event>。-EOP-.</sentence>
</document>
<document id="CD2" document_level_value="CT+">
  <sentence id="CS2.0">三月三日</sentence>
  <sentence id="CS2.1"><event id="CE2.0" sentence_level_value="CT+">洪水</event>淹没了低洼的小巷。</sentence>
  <sentence id="CS2.2">商户正在清理<event id="CE2.1" sentence_level_value="CT+">洪水</event></sentence>
</document>
<document id="CD3" document_level_value="PS+">
  <sentence id="CS3.0">动物园可能<event id="CE3.0" sentence_level_value="PS+">引进</event>两头牦牛。</sentence>
  <sentence id="CS3.1">是否<event id="CE3.1" sentence_level_value="Uu">引进</event>尚待讨论。</sentence>
</document>
<document id="CD4" document_level_value="CT+">
  <sentence id="CS4.0">一位面包师<event id="CE4.0" sentence_level_value="CT+">赢得</event>了划船比赛。</sentence>
  <sentence id="CS4.1">对手否认她<event id="CE4.1" sentence_level_value="CT-">赢得</event>比赛。</sentence>
  <sentence id="CS4.2">裁判确认她<event id="CE4.2" sentence_level_value="CT+">赢得</event>冠军。</sentence>
</document>
<document id="CD5" document_level_value="PS-">
  <sentence id="CS5.0">大桥六月可能无法<event id="CE5.0" sentence_level_value="PS-">通车</event>。</sentence>
</document>
<document id="CD6" document_level_value="Uu">
  <sentence id="CS6.0">港口邮报</sentence>
  <sentence id="CS6.1">雕像的下落无人知晓。</sentence>
</document>
<document id="CD7" document_level_value="CT-">
  <sentence id="CS7.0">传闻酒厂已经<event id="CE7.0" sentence_level_value="PS+">搬迁</event>。</sentence>
  <sentence id="CS7.1">厂长表示酒厂没有<event id="CE7.1" sentence_level_value="CT-">搬迁</event>。</sentence>
</document>
<document id="CD8" document_level_value="CT+">
  <sentence id="CS8.0">天文台<event id="CE8.0" sentence_level_value="CT+">购买</event>了新镜片。</sentence>
</document>
<document id="CD9" document_level_value="PS+">
  <sentence id="CS9.0">水獭或许会<event id="CE9.0" sentence_level_value="PS+">回到</event>河堰。</sentence>
</document>
<document id="CD10" document_level_value="CT+">
  <sentence id="CS10.0">志愿者<event id="CE10.0" sentence_level_value="CT+">种植</event>了一百棵椴树。</sentence>
</document>
<document id="CD11" document_level_value="CT-">
  <sentence id="CS11.0">马戏团并未<event id="CE11.0" sentence_level_value="CT-">抵达</event>。</sentence>
</document>
<document id="CD12" document_level_value="CT+">
  <sentence id="CS12.0">夜市周五重新<event id="CE12.0" sentence_level_value="CT+">开放</event>。</sentence>
</document>
</documents>
</corpus>
